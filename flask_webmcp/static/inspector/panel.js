// The inspector's frame: the button that opens it, and the panel that shows one view at a time.

import { addHost, button, element } from "../common/dom.js";
import { onEachVisit } from "../common/visits.js";
import { safeDocument, StoredValue } from "../runtime.js";
import { pageStyles, panelStyles } from "./styles.js";

export const HOST_TAG = "webmcp-inspector";

const savedOpen = new StoredValue("webmcp:inspector:open");
const savedView = new StoredValue("webmcp:inspector:view");

export class Panel {
  #host = safeDocument.createElement(HOST_TAG);
  #launcher = element("button", { className: "launcher", onclick: () => this.#toggle(true) });
  #closeButton = button("Close", () => this.#toggle(false));
  #panel = element("aside", { ariaLabel: "WebMCP inspector" });
  #chatView = element("div", { className: "view chat" });
  #chat;
  #views;

  /**
   * @param {HTMLElement} toolsView
   * @param {import("../assistant/chat.js").Chat} [chat] If there is one, its view is the default.
   */
  constructor(toolsView, chat) {
    this.#chat = chat;
    const views = chat ? { Chat: this.#chatView, Tools: toolsView } : { Tools: toolsView };
    this.#views = Object.entries(views).map(([name, content]) => {
      return { name, content, switcher: button(name, () => this.#showView(name)) };
    });
    const switchers = this.#views.length > 1 ? this.#views.map((view) => view.switcher) : [];
    const title = element("h2", {}, "WebMCP inspector");
    const header = element("header", {}, title, ...switchers, this.#closeButton);
    this.#panel.append(header, ...Object.values(views));
  }

  start() {
    addHost(this.#host, panelStyles).append(this.#launcher, this.#panel);
    safeDocument.adoptedStyleSheets.push(pageStyles);
    this.#host.lang = "en";
    this.#launcher.part = "launcher";
    this.#panel.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) this.#toggle(false);
    });
    onEachVisit(() => this.#setOpen(Boolean(savedOpen.read())));
  }

  /** @param {number} count */
  showToolCount(count) {
    this.#launcher.textContent = `WebMCP · ${count} ${count === 1 ? "tool" : "tools"}`;
  }

  /** @param {boolean} isPresent */
  setPresent(isPresent) {
    if (!isPresent) this.#host.remove();
    else if (!this.#host.isConnected) safeDocument.body.before(this.#host);
  }

  /** @param {boolean} open */
  #toggle(open) {
    this.#setOpen(open);
    if (!open) this.#chat?.hush();
    if (open && this.#chat && !this.#chatView.hidden) this.#chat.focus();
    else (open ? this.#closeButton : this.#launcher).focus({ preventScroll: true });
  }

  /** @param {boolean} open */
  #setOpen(open) {
    savedOpen.write(open);
    this.#panel.hidden = !open;
    this.#launcher.hidden = open;
    // The page's styles read this attribute to make room for the panel.
    this.#host.toggleAttribute("open", open);
    this.#showView(savedView.read());
  }

  /** @param {string} name */
  #showView(name) {
    const shown = this.#views.find((view) => view.name === name) ?? this.#views[0];
    for (const view of this.#views) {
      view.content.hidden = view !== shown;
      view.switcher.ariaPressed = String(view === shown);
    }
    savedView.write(name);
    // Taking the chat closes the assistant's panel, which has the same place in the window.
    if (!this.#panel.hidden) this.#chat?.showIn(this.#chatView, () => this.#setOpen(false));
  }
}
