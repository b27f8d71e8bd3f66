// The frame in which a visitor sees the chat.

import { button, element } from "../common/dom.js";
import { pageOwner } from "../common/private.js";
import { pageScheme } from "../common/scheme.js";
import { onEachVisit } from "../common/visits.js";
import { onToolsChanged, safeDocument, StoredValue } from "../runtime.js";
import { assistantManifest, assistantName, KEPT } from "./settings.js";
import { frameStyles, roomForPanel } from "./styles.js";
import { direction, language, words } from "./words.js";

const savedOpen = new StoredValue(KEPT.isOpen);

export class AssistantPanel {
  #opener;
  #chat;
  #root;
  #slot = element("div", { className: "slot" });
  #frame = element(
    "aside",
    { ariaLabel: assistantName(), lang: language, dir: direction, hidden: true },
    element("header", {}, element("h2", {}, assistantName()), button(words.close, () => this.#close())),
    this.#slot,
  );

  /**
   * @param {HTMLButtonElement} opener
   * @param {import("./chat.js").Chat} chat
   */
  constructor(opener, chat) {
    this.#opener = opener;
    this.#chat = chat;
    this.#root = /** @type {ShadowRoot} */ (opener.getRootNode());
    this.#root.adoptedStyleSheets.push(frameStyles);
    this.#root.append(this.#frame);
    safeDocument.adoptedStyleSheets.push(roomForPanel);

    this.#frame.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.isComposing) this.#close();
    });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#takeScheme());
    // A page's own switch between light and dark sets an attribute on one of these.
    const observer = new MutationObserver(() => this.#takeScheme());
    for (const each of [safeDocument.documentElement, safeDocument.body]) observer.observe(each, { attributes: true });

    const restore = () => this.#show(Boolean(savedOpen.read()));
    onEachVisit(restore);
    onToolsChanged(restore);
  }

  open() {
    savedOpen.write(true);
    this.#show(true);
    this.#chat.focus();
  }

  #close() {
    this.#giveWay();
    this.#opener.focus();
  }

  #giveWay() {
    savedOpen.write(false);
    this.#chat.hush();
    this.#show(false);
  }

  /** @param {boolean} isWanted */
  #show(isWanted) {
    const isOffered = Boolean(assistantManifest()?.assistant?.has_button);
    // An open panel stays to say that its user has gone. But htmx or Turbo may bring a page with no
    // manifest, such as the one after signing out, and then nobody knows whose the chat is.
    const isOpen = isWanted && (isOffered || (!this.#frame.hidden && pageOwner() !== undefined));
    this.#frame.hidden = !isOpen;
    this.#opener.hidden = isOpen || !isOffered;
    // The page's styles read this attribute to make room for the panel.
    this.#root.host.toggleAttribute("open", isOpen);
    if (!isOpen) return;
    this.#takeScheme();
    this.#chat.showIn(this.#slot, () => this.#giveWay());
  }

  #takeScheme() {
    this.#frame.style.colorScheme = pageScheme();
  }
}
