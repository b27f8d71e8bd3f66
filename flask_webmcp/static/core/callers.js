// Knows which calls came through the browser, and whether their agents are still listening.

import { safeDocument } from "./dom.js";

/** Chromium's agent and Playwright stop waiting after 30 seconds, and do not tell the page. */
const MILLISECONDS_OF_PATIENCE = 25000;
/** The frame of `@mcp-b/webmcp-local-relay` does the same after 10. */
const MILLISECONDS_OF_A_RELAYS_PATIENCE = 8000;

/** The time until which an answer is sure to be heard, by the call's signal. @type {WeakMap<AbortSignal, number>} */
const deadlines = new WeakMap();

/**
 * Run a call that has come through the browser.
 * @param {(signal: AbortSignal) => Promise<Reply>} start
 * @param {AbortSignal} [signal] Older browsers and polyfills give none.
 * @returns {Promise<Json>}
 */
export async function runBrowsersCall(start, signal = new AbortController().signal) {
  const hasRelay = safeDocument.querySelector("iframe[data-webmcp-relay]");
  deadlines.set(signal, Date.now() + (hasRelay ? MILLISECONDS_OF_A_RELAYS_PATIENCE : MILLISECONDS_OF_PATIENCE));
  const answer = await start(signal);
  // The relay passes the answer on as it is, and an MCP client shows its model only `content`.
  return hasRelay ? { ...answer, content: [{ type: "text", text: JSON.stringify(answer) }] } : answer;
}

/** @type {(signal?: AbortSignal) => boolean} */
export const isBrowsersCall = (signal) => Boolean(signal && deadlines.has(signal));

/**
 * Return whether an answer that is given now may not reach its agent. The page's own scripts always get theirs.
 * @param {AbortSignal} [signal]
 */
export function mayBeUnheard(signal) {
  const deadline = signal && deadlines.get(signal);
  return deadline ? signal.aborted || Date.now() > deadline : false;
}
