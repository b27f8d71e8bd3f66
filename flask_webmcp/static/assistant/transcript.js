// Shows the conversation. Whatever the model writes is added as text or as elements of our choosing.

import { button, element } from "../common/dom.js";
import { callView } from "./call-view.js";
import { assistantManifest } from "./settings.js";
import { words } from "./words.js";

/**
 * What the calls since the last question have achieved. A preface is text that comes with the first of them.
 * @typedef {"nothing" | "preface" | "failures" | "results"} Basis
 */
/** @typedef {{kind: "question" | "problem" | "note", text: string, cause?: string}} TextEntry */
/** @typedef {{kind: "reply", text: Rendered, basis: Basis}} ReplyEntry */
/**
 * @typedef {object} CallEntry
 * @property {"call"} kind
 * @property {string} name
 * @property {string} title
 * @property {Row[]} rows
 * @property {boolean} isRead
 * @property {boolean} needsSending Whether it fills in a form that the person has to submit.
 * @property {Reply} [outcome]
 * @property {string} [signInUrl]
 */
/** @typedef {TextEntry | ReplyEntry | CallEntry} Entry */
/** @typedef {{onExample: (sentence: string) => void, onSignIn: () => void}} Actions */

const PIXELS_FROM_THE_END = 8;

export class Transcript {
  #actions;
  /** @type {WeakMap<Entry, HTMLElement>} */
  #views = new WeakMap();
  #welcome = element("div", { className: "welcome" });
  #log = element("div", { role: "log", ariaLabel: words.conversation });
  // The reply streams in outside the log, so a screen reader reads it once, when it is complete.
  #draft = element("div");
  #content = element("div", {}, this.#welcome, this.#log, this.#draft);
  #followsEnd = true;

  element = element("div", { className: "transcript", tabIndex: 0 }, this.#content);

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    const box = this.element;
    let lastTop = 0;
    // The end moves away whenever text arrives, so only a move upwards means that the person has left it.
    box.addEventListener("scroll", () => {
      if (box.scrollHeight - box.scrollTop - box.clientHeight < PIXELS_FROM_THE_END) this.#followsEnd = true;
      else if (box.scrollTop < lastTop) this.#followsEnd = false;
      lastTop = box.scrollTop;
    });
    const observer = new ResizeObserver(() => {
      if (this.#followsEnd && this.#welcome.hidden) box.scrollTop = box.scrollHeight;
    });
    for (const part of [box, this.#content]) observer.observe(part);
  }

  followEnd() {
    this.#followsEnd = true;
  }

  /** @param {Entry[]} entries */
  reset(entries) {
    const examples = assistantManifest()?.assistant?.examples ?? [];
    const offers = examples.map((sentence) => Object.assign(button(sentence, () => this.#actions.onExample(sentence)), { dir: "auto" }));
    this.#welcome.replaceChildren(element("p", { className: "note" }, words.welcome), ...offers);
    this.#welcome.hidden = false;
    this.#log.replaceChildren();
    this.showDraft(null);
    for (const entry of entries) this.show(entry);
  }

  /**
   * Add an entry, or redraw one that has changed.
   * @param {Entry} entry
   */
  show(entry) {
    const view = this.#viewOf(entry);
    const outdated = this.#views.get(entry);
    if (outdated) outdated.replaceWith(view);
    else this.#log.append(view);
    this.#views.set(entry, view);
    this.#welcome.hidden = true;
    return view;
  }

  /** @param {ReplyEntry | null} entry The part of the model's reply that has arrived. */
  showDraft(entry) {
    this.#draft.replaceChildren(entry ? replyView(entry) : "");
  }

  /** @param {Entry} entry */
  #viewOf(entry) {
    if (entry.kind === "call") return callView(entry, this.#actions.onSignIn);
    if (entry.kind === "reply") return replyView(entry);
    const text = element("p", { dir: "auto" }, entry.text);
    if (entry.kind === "question") return element("div", { className: "question" }, speaker(words.you), text);
    return element("div", { className: entry.kind }, text, element("small", { className: "for-developers", dir: "ltr" }, entry.cause ?? ""));
  }
}

/** @param {string} name What a screen reader says before an entry, where others see its colour and position. */
const speaker = (name) => element("span", { className: "unseen" }, name);

/**
 * The line below the text is ours, so a model that invents an answer cannot pass it off as looked up.
 * @param {ReplyEntry} entry
 */
function replyView({ text, basis }) {
  return element(
    "div",
    { className: "reply" },
    speaker(words.assistant),
    element("div", { className: "text", dir: text.direction }, ...text.content.map(build)),
    element("small", { className: `basis ${basis}` }, words.basis[basis]),
  );
}

/**
 * @param {string | ReplyElement} part From `_assistant/rendering.py`.
 * @returns {Node | string}
 */
function build(part) {
  if (typeof part === "string") return part;
  const children = part.children.map(build);
  if (part.tag === "a") return linkView(part.href ?? "", children);
  const view = element(/** @type {"ol"} */ (part.tag), part.start === undefined ? {} : { start: part.start }, ...children);
  if (part.direction) view.dir = part.direction;
  // A part that scrolls must be within reach of the keyboard.
  return part.tag === "table" ? element("div", { className: "table", tabIndex: 0 }, view) : view;
}

/**
 * @param {string} address
 * @param {(Node | string)[]} children
 */
function linkView(address, children) {
  const url = URL.parse(address, location.href);
  if (!url || !["http:", "https:"].includes(url.protocol)) return element("span", {}, ...children, " ", element("bdi", {}, `(${address})`));
  if (url.origin === location.origin) return element("a", { href: url.href }, ...children);
  // The link's own words are isolated, so that no direction mark in them can reorder the host.
  const host = element("bdi", { className: "host", dir: "ltr" }, `(${url.host})`);
  return element("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, element("bdi", {}, ...children), " ", host);
}
