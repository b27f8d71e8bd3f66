// Sees each call through, from the `webmcp:call` event to the agent's answer.

import { isBrowsersCall, mayBeUnheard } from "./callers.js";
import { emit, safeDocument, unshadowed } from "./dom.js";
import { failure, unknownOutcome } from "./envelopes.js";
import { refreshUserManifests } from "./manifests.js";
import { holdPage, withDestination } from "./navigation.js";
import { movePage, reloadForUser } from "./page.js";

/**
 * The record of a call that has not been answered yet.
 * @typedef {object} Run
 * @property {string} name
 * @property {Effect} effect
 * @property {boolean} stale A newer read or the person's edit has overtaken it, so it leaves the page alone.
 * @property {Promise<void>} finished
 */

/** @type {Set<Run>} */
const running = new Set();

/** @param {string} name */
export const runsOf = (name) => [...running].filter((run) => run.name === name);

/** Mark a call as stale when the person edits a control that `data-webmcp-watch` ties to its tool. */
export function watchEdits() {
  /** @param {Event} event */
  const markStale = ({ target }) => {
    if (!(target instanceof Element)) return;
    for (const run of running) {
      if (unshadowed(target).closest(`[data-webmcp-watch~="${CSS.escape(run.name)}"]`)) run.stale = true;
    }
  };
  safeDocument.addEventListener("input", markStale, true);
}

/**
 * Run a call, show its result in the page, and return the envelope for the agent.
 * @param {Sender} tool
 * @param {Json} input
 * @param {(run: Run) => Reply | Promise<Reply>} start Makes the call, and returns the reply.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
export async function track({ name, effect }, input, start, signal) {
  emit("call", { name, input });
  if (effect === "read_only") {
    for (const earlier of runsOf(name)) earlier.stale = true;
  }
  /** @type {PromiseWithResolvers<void>} */
  const { promise: finished, resolve: finish } = Promise.withResolvers();
  /** @type {Run} */
  const run = { name, effect, stale: false, finished };
  running.add(run);
  const releasePage = holdPage();

  try {
    const { _page: page = {}, _onHeard, _onUnheard, ...result } = await start(run);
    const isRead = run.effect === "read_only";
    if (run.stale) result.stale = true;
    else if (!(isRead && signal?.aborted)) await movePage(page);
    if (page.reload) reloadForUser();

    await letPageRespond(name, input, result);
    // A write may have signed someone in or out, and a refusal may mean that someone else did.
    if (!isRead || (result.retryable === false && result.status !== "invalid_input")) await refreshUserManifests();
    (mayBeUnheard(signal) ? _onUnheard : _onHeard)?.(result);
    return withDestination(result);
  } catch (error) {
    // A browser would hide an exception's message from the agent, so it gets an envelope.
    console.error(`WebMCP could not call ${name}:`, error);
    return run.effect === "read_only" ? failure("failed", "The page's script failed. Tell the person.") : unknownOutcome();
  } finally {
    running.delete(run);
    releasePage(isBrowsersCall(signal));
    finish();
  }
}

/**
 * Send the `webmcp:result` event, whose listeners may replace the result's data.
 * @param {string} name
 * @param {Json} input
 * @param {Reply} result
 */
async function letPageRespond(name, input, result) {
  /** @type {Promise<unknown> | undefined} */
  let data;
  const respondWith = (/** @type {unknown} */ value) => {
    data = Promise.resolve(value);
  };
  emit("result", { name, input, result, respondWith });
  try {
    if (data) result.data = await data;
  } catch (error) {
    console.error(error);
  }
}
