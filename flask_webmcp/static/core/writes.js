// Makes one call one write, however often the agent or the browser sends it.

import { CallId, keyFor } from "./call-ids.js";
import { isSuccess, notLoaded, withDoubt } from "./envelopes.js";
import { load } from "./lazy.js";
import { sendRead, sendWrite, withHeaders } from "./send.js";

/**
 * The steps of a call. They are given the function that sends the call's real request.
 * @typedef {(sendReal: (request: Json) => Promise<Json>) => Promise<Json>} Steps
 */
/** @typedef {{reply: Json, release?: () => void}} Outcome */

/** The writes that are on their way, by key. @type {Map<string, Promise<Outcome>>} */
const inFlight = new Map();

/**
 * Carry out a call that is a single request.
 * @param {Json} tool
 * @param {Json} input
 * @param {Json} request
 * @param {AbortSignal} [signal]
 */
export function deliver(tool, input, request, signal) {
  return carryOut(tool, request.url, input, (sendReal) => sendReal(request), signal);
}

/**
 * Carry out the steps of a call. A write gets an id, or joins the same write if that is on its way.
 * @param {Json} tool
 * @param {string} url With the tool's name and the input, this identifies the write.
 * @param {Json} input
 * @param {Steps} steps
 * @param {AbortSignal} [signal]
 * @returns {Promise<Json>} The envelope. Call its `_onAnswered` just before the agent gets it.
 */
export async function carryOut(tool, url, input, steps, signal) {
  if (tool.effect === "read_only") return steps((request) => sendRead(tool, request, signal));

  const key = keyFor(url, tool.name, input);
  const joined = inFlight.get(key);
  const write = joined ?? attempt(tool, new CallId(key), steps, signal).finally(() => inFlight.delete(key));
  inFlight.set(key, write);
  const { reply, release } = await write;
  if (joined && reply.status === "cancelled" && !signal?.aborted) {
    // The first caller withdrew before anything ran, but this one still wants the write.
    return carryOut(tool, url, input, steps, signal);
  }
  const _onAnswered = () => {
    if (!signal?.aborted) release?.();
  };
  return { ...reply, ...(joined && { repeated: true }), _onAnswered };
}

/**
 * Make one try of a write, and decide what becomes of its id.
 * @param {Json} tool
 * @param {CallId} callId
 * @param {Steps} steps
 * @param {AbortSignal} [signal]
 * @returns {Promise<Outcome>}
 */
async function attempt(tool, callId, steps, signal) {
  const reply = await steps((request) => sendConfirmed(tool, request, callId, signal));
  if (isSuccess(reply) || reply._page?.settled) return { reply, release: () => callId.release() };

  // Even a refusal keeps the id, because Chromium may have sent the request twice without telling us.
  const unheard = Boolean(signal?.aborted) && reply.status !== "cancelled";
  callId.keep(unheard || reply.status === "unknown_outcome");
  return { reply: callId.wasInDoubt && !tool.idempotent ? withDoubt(reply) : reply };
}

/**
 * Send a write's real request, and ask the person if the server wants their confirmation.
 * @param {Json} tool
 * @param {Json} request
 * @param {CallId} callId
 * @param {AbortSignal} [signal]
 * @returns {Promise<Json>}
 */
async function sendConfirmed(tool, request, callId, signal) {
  const identified = withHeaders(request, { "X-WebMCP-Call": callId.id });
  /** @param {Record<string, string>} headers */
  const sendWith = async (headers) => {
    // The id is saved first, in case the page unloads before the reply arrives.
    callId.keep(true);
    const reply = await sendWrite(tool, withHeaders(identified, headers), signal);
    if (reply._page?.confirm) callId.keep(false);
    return reply;
  };

  const reply = await sendWith({});
  if (!reply._page?.confirm) return reply;
  const dialogs = await load("confirm");
  if (!dialogs) return notLoaded();
  return dialogs.confirm(reply, {
    signal,
    inDoubt: callId.wasInDoubt,
    approve: (/** @type {string} */ approval) => sendWith({ "X-WebMCP-Approval": approval }),
    decline: (/** @type {string} */ approval) =>
      sendWrite(tool, withHeaders(identified, { "X-WebMCP-Declined": approval })),
  });
}
