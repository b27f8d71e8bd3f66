// Calls the page's tools by the path that an agent's calls take, and remembers who asked.

import { hasWorked } from "../common/outcomes.js";
import { badge } from "./parts.js";

/**
 * The runtime's events carry the very object that was given as input, so it identifies the call.
 * @type {Record<string, WeakSet<Json>>}
 */
const inputsByCaller = { inspector: new WeakSet() };

/** @param {WeakSet<Json>} inputs */
export function noteModelsInputs(inputs) {
  inputsByCaller.model = inputs;
}

/** @returns {Json[]} */
export function pageTools() {
  return window.flaskWebMCP.tools();
}

/**
 * @param {string} name
 * @param {Json} input
 * @returns {Promise<Reply>} The envelope.
 */
export function callTool(name, input) {
  const copy = { ...input };
  inputsByCaller.inspector.add(copy);
  return window.flaskWebMCP.call(name, copy);
}

/** @param {Json} input */
export function callerOf(input) {
  return Object.keys(inputsByCaller).find((caller) => inputsByCaller[caller].has(input)) ?? "agent";
}

/** @param {Reply} envelope */
export function statusBadge(envelope) {
  const status = envelope.status ?? "answered";
  if (envelope.stale) return badge(`${status}, stale`, "warning");
  return badge(status, hasWorked(envelope) ? "good" : "bad");
}
