// Shows the conversation. Whatever the model writes is added as text, and never as markup.

import { statusBadge } from "../calls.js";
import { badge, element } from "../dom.js";
import { describeInput } from "../values.js";

/** @typedef {{kind: "question" | "reply" | "problem" | "note", text: string}} TextEntry */
/** @typedef {{kind: "call", name: string, input: Json | string, outcome?: Reply}} CallEntry */
/** @typedef {TextEntry | CallEntry} Entry */

/** What a screen reader says before an entry, where others see its colour and position. */
const SPEAKERS = { question: "You: ", reply: "Model: ", problem: "Problem: ", note: "" };

export class Transcript {
  /** @type {WeakMap<Entry, HTMLElement>} */
  #views = new WeakMap();
  #log = element("div", { role: "log", ariaLabel: "Conversation" });
  // The reply streams in outside the log, so a screen reader reads it once, when it is complete.
  #draft = element("p", { className: "reply" });

  element = element(
    "div",
    { className: "transcript", tabIndex: 0 },
    element("div", {}, this.#log, this.#draft),
  );

  /** @param {Entry[]} entries */
  reset(entries) {
    this.#log.replaceChildren();
    this.showDraft("");
    for (const entry of entries) this.show(entry);
  }

  /**
   * Add an entry, or redraw one that has changed.
   * @param {Entry} entry
   */
  show(entry) {
    const view = entry.kind === "call" ? callView(entry) : textView(entry);
    const outdated = this.#views.get(entry);
    if (outdated) outdated.replaceWith(view);
    else this.#log.append(view);
    this.#views.set(entry, view);
    // The styles reverse this box, so that it stays at its end as text arrives. Zero is the end.
    this.element.scrollTop = 0;
  }

  /** @param {string} text The part of the model's reply that has arrived. */
  showDraft(text) {
    this.#draft.textContent = text;
  }
}

/** @param {TextEntry} entry */
function textView({ kind, text }) {
  // A bdi element keeps the English label from deciding the direction of the text.
  const speaker = element("bdi", { className: "spoken" }, SPEAKERS[kind]);
  return element("p", { className: kind, dir: "auto" }, speaker, text);
}

/** @param {CallEntry} entry */
function callView({ name, input, outcome }) {
  const words = typeof input === "string" ? [input] : describeInput(input);
  return element(
    "div",
    { className: "call" },
    element("code", {}, name),
    outcome ? statusBadge(outcome) : badge("running or waiting for you"),
    element("small", {}, ...words),
    element("small", { className: "problem", dir: "auto" }, outcome?.error ?? ""),
  );
}
