// Calls the page's tools by the path that an agent's calls take, and remembers who asked.

import { isSuccess } from "../runtime.js";
import { badge } from "./dom.js";

/**
 * The runtime's events carry the very object that was given as input, so it identifies the call.
 * @type {WeakMap<Json, string>}
 */
const callers = new WeakMap();

/** @returns {Json[]} */
export function pageTools() {
  return window.flaskWebMCP.tools();
}

/**
 * @param {"inspector" | "model"} caller
 * @param {string} name
 * @param {Json} input
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>} The envelope.
 */
export function callTool(caller, name, input, signal) {
  const copy = { ...input };
  callers.set(copy, caller);
  return window.flaskWebMCP.call(name, copy, { signal });
}

/** @param {Json} input */
export function callerOf(input) {
  return callers.get(input) ?? "agent";
}

/**
 * A form's own script can answer with an object that has no status, which is not a failure.
 * @param {Reply} envelope
 */
export function isFailure(envelope) {
  return envelope.status !== undefined && !isSuccess(envelope);
}

/** @param {Reply} envelope */
export function statusBadge(envelope) {
  const status = envelope.status ?? "answered";
  if (envelope.stale) return badge(`${status}, stale`, "warning");
  return badge(status, isFailure(envelope) ? "bad" : "good");
}
