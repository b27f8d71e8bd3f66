// The inspector's frame: the button that opens it, and the panel that shows one view at a time.

import { safeDocument } from "../runtime.js";
import { button, element } from "./dom.js";
import { onEachVisit, stored } from "./storage.js";
import { pageStyles, panelStyles } from "./styles.js";

export const HOST_TAG = "webmcp-inspector";

const savedOpen = stored("open");
const savedView = stored("view");

export class Panel {
  #host = safeDocument.createElement(HOST_TAG);
  #launcher = element("button", { className: "launcher", onclick: () => this.#toggle(true) });
  #closeButton = button("Close", () => this.#toggle(false));
  #panel = element("aside", { ariaLabel: "WebMCP inspector" });
  #views;

  /** @param {Record<string, HTMLElement>} views Each view by its name. The first is the default. */
  constructor(views) {
    this.#views = Object.entries(views).map(([name, content]) => {
      return { name, content, switcher: button(name, () => this.#showView(name)) };
    });
    const switchers = this.#views.length > 1 ? this.#views.map((view) => view.switcher) : [];
    const title = element("h2", {}, "WebMCP inspector");
    const header = element("header", {}, title, ...switchers, this.#closeButton);
    this.#panel.append(header, ...Object.values(views));
  }

  start() {
    const root = this.#host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [panelStyles];
    root.append(this.#launcher, this.#panel);
    safeDocument.adoptedStyleSheets.push(pageStyles);
    this.#host.lang = "en";
    // htmx and Turbo replace the body, so the inspector goes beside it.
    safeDocument.documentElement.append(this.#host);

    // Typing in the panel must not trigger the page's keyboard shortcuts.
    for (const type of ["keydown", "keyup", "keypress", "input"]) {
      root.addEventListener(type, (event) => event.stopPropagation());
    }
    this.#panel.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) this.#toggle(false);
    });
    onEachVisit(() => {
      this.#setOpen(Boolean(savedOpen.read()));
      this.#showView(savedView.read());
    });
  }

  /** @param {number} count */
  showToolCount(count) {
    this.#launcher.textContent = `WebMCP · ${count} ${count === 1 ? "tool" : "tools"}`;
  }

  /** @param {boolean} open */
  #toggle(open) {
    this.#setOpen(open);
    savedOpen.write(open);
    (open ? this.#closeButton : this.#launcher).focus({ preventScroll: true });
  }

  /** @param {boolean} open */
  #setOpen(open) {
    this.#panel.hidden = !open;
    this.#launcher.hidden = open;
    // The page's styles read this attribute to make room for the panel.
    this.#host.toggleAttribute("open", open);
  }

  /** @param {string} name */
  #showView(name) {
    const shown = this.#views.find((view) => view.name === name) ?? this.#views[0];
    for (const view of this.#views) {
      view.content.hidden = view !== shown;
      view.switcher.ariaPressed = String(view === shown);
    }
    savedView.write(name);
  }
}
