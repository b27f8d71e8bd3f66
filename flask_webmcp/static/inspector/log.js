// The inspector's log. It is kept for the tab, because many calls end by leaving the page.

import { h } from "./dom.js";

/** @typedef {{name: string, by: string, status: string, ms: number, size: number, text: string}} Entry */

const KEY = "webmcp:inspector:log";
const MAX_ENTRIES = 50;
const SUCCESSES = ["ok", "empty", "partial", "submitted"];

export class CallLog {
  /** @type {Entry[]} */
  #entries = [];
  /** The input of each call that the inspector made. */
  #own = new WeakSet();
  /** Calls in progress, which are told apart by their input object. */
  #running = new Map();
  #list = h("div", { role: "log" });

  element = h(
    "section",
    { className: "log" },
    h("header", {}, h("h3", {}, "Calls"), h("button", { onclick: () => this.#clear() }, "Clear")),
    this.#list,
  );

  constructor() {
    try {
      for (const entry of JSON.parse(sessionStorage[KEY] ?? "[]")) this.#add(entry, false);
    } catch {
      // Without storage the log lasts as long as the page.
    }
    document.addEventListener("webmcp:call", ({ detail }) => this.#begin(detail));
    document.addEventListener("webmcp:result", ({ detail }) => this.#end(detail));
  }

  /** Mark the call with this input as the inspector's own. @param {object} input */
  expect(input) {
    this.#own.add(input);
  }

  /** @param {{name: string, input: object}} call */
  #begin({ name, input }) {
    const row = h("p", { className: "waiting" }, h("code", {}, name), " is running or waiting…");
    this.#running.set(input, { row, started: performance.now() });
    this.#list.prepend(row);
  }

  /** The raw input may hold a password, so only the answer's masked copy is kept. */
  #end({ name, input, result }) {
    const { row, started = performance.now() } = this.#running.get(input) ?? {};
    this.#running.delete(input);
    row?.remove();
    const by = this.#own.has(input) ? "inspector" : "agent";
    const entry = {
      name,
      by,
      status: `${result.status ?? "answered"}${result.stale ? ", stale" : ""}`,
      ms: Math.round(performance.now() - started),
      size: JSON.stringify(result).length,
      text: JSON.stringify(result, null, 2),
    };
    this.#add(entry, by === "inspector");
    this.#save();
  }

  /** @type {(entry: Entry, open: boolean) => void} */
  #add(entry, open) {
    const { name, by, status, ms, size, text } = entry;
    const tone = SUCCESSES.includes(status) ? "good" : "bad";
    const summary = h(
      "summary",
      {},
      h("code", {}, name),
      h("span", { className: `tag ${tone}` }, status),
      h("small", {}, `${by} · ${ms} ms · ${size.toLocaleString("en")} chars`),
    );
    const row = h("details", { name: "call" }, summary, h("pre", { tabIndex: 0 }, text));
    this.#list.prepend(row);
    row.open = open;
    this.#entries = [...this.#entries, entry].slice(-MAX_ENTRIES);
    this.#list.querySelectorAll("details")[MAX_ENTRIES]?.remove();
  }

  #clear() {
    this.#entries = [];
    this.#list.replaceChildren();
    this.#save();
  }

  #save() {
    try {
      sessionStorage[KEY] = JSON.stringify(this.#entries);
    } catch {
      // As above.
    }
  }
}
