// The log of the calls made in this tab, whoever made them. The newest is first.

import { button, element } from "../common/dom.js";
import { hasWorked } from "../common/outcomes.js";
import { PrivateValue } from "../common/private.js";
import { onEachVisit } from "../common/visits.js";
import { safeDocument } from "../runtime.js";
import { callerOf, statusBadge } from "./calls.js";
import { jsonBlock } from "./parts.js";

/** @typedef {{name: string, caller: string, milliseconds: number, envelope: Reply}} Entry */

const MAX_ROWS = 50;

export class CallLog {
  #saved = new PrivateValue("inspector:log", (isErased) => isErased && this.#forgetUser());
  /** @type {Entry[]} */
  #entries = [];
  /**
   * The calls in progress, by their input object.
   * @type {Map<Json, {row: HTMLElement, startedAt: number}>}
   */
  #running = new Map();
  #list = element("div", { role: "log", ariaLabel: "Calls" });

  element = element(
    "section",
    { className: "log" },
    element("header", {}, element("h3", {}, "Calls"), button("Clear", () => this.#clear())),
    this.#list,
  );

  start() {
    onEachVisit(() => {
      this.#entries = this.#saved.read() ?? [];
      this.#list.replaceChildren(...this.#entries.map(entryView));
    });
    safeDocument.addEventListener("webmcp:call", (event) => {
      this.#begin(/** @type {CustomEvent} */ (event).detail);
    });
    safeDocument.addEventListener("webmcp:result", (event) => {
      this.#end(/** @type {CustomEvent} */ (event).detail);
    });
  }

  /** @param {{name: string, input: Json}} call */
  #begin({ name, input }) {
    const title = element("code", {}, name);
    const row = element("p", { className: "note" }, title, " is running or waiting…");
    this.#running.set(input, { row, startedAt: performance.now() });
    this.#list.prepend(row);
  }

  /**
   * The input may hold a password, so the log keeps only the envelope, where it is masked.
   * @param {{name: string, input: Json, result: Reply}} call
   */
  #end({ name, input, result }) {
    const running = this.#running.get(input);
    if (!running) return;
    const { row, startedAt } = running;
    this.#running.delete(input);
    row.remove();

    const milliseconds = Math.round(performance.now() - startedAt);
    const entry = { name, caller: callerOf(input), milliseconds, envelope: { ...result } };
    this.#entries = [entry, ...this.#entries].slice(0, MAX_ROWS);
    this.#saved.write(this.#entries);

    const view = entryView(entry);
    this.#list.prepend(view);
    this.#list.querySelectorAll("details")[MAX_ROWS]?.remove();
    this.#list.scrollTop = 0;
    // The input form shows its own failures, next to the fields that need correcting.
    if (entry.caller === "inspector" && hasWorked(result)) {
      view.open = true;
      view.querySelector("summary")?.scrollIntoView({ block: "nearest" });
    }
  }

  /** A call that the last user began must not be logged for the next. */
  #forgetUser() {
    this.#running.clear();
    this.#clear();
  }

  #clear() {
    this.#entries = [];
    this.#list.replaceChildren();
    this.#saved.write(this.#entries);
  }
}

/** @param {Entry} entry */
function entryView({ name, caller, milliseconds, envelope }) {
  const size = JSON.stringify(envelope).length.toLocaleString("en");
  const summary = element(
    "summary",
    {},
    element("code", {}, name),
    statusBadge(envelope),
    element("small", { className: "facts" }, `${caller} · ${milliseconds} ms · ${size} chars`),
  );
  if (!hasWorked(envelope)) {
    summary.append(element("small", { className: "problem", dir: "auto" }, envelope.error ?? ""));
  }
  return element("details", { name: "call" }, summary, jsonBlock(envelope));
}
