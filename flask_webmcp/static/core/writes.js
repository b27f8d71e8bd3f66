// Makes one call one write, however often the agent or the browser sends it.

import { CallId, keyFor } from "./call-ids.js";
import { isSuccess, notLoaded, withDoubt } from "./envelopes.js";
import { load } from "./lazy.js";
import { sendRead, sendWrite, withHeaders } from "./send.js";

/** @typedef {{reply: Reply, release?: () => void}} Outcome */

/** The writes that are on their way, by key. @type {Map<string, Promise<Outcome>>} */
const inFlight = new Map();
/** The last write to each exposed view. @type {Map<string, Promise<Outcome>>} */
const lastWrites = new Map();
/** The signals of the browser's calls. Once one is aborted, the browser drops the answer. @type {WeakSet<AbortSignal>} */
export const browserSignals = new WeakSet();

/** @param {AbortSignal} [signal] */
const isUnheard = (signal) => Boolean(signal?.aborted && browserSignals.has(signal));

/**
 * Carry out a call. A write gets an id, or joins the same write if that is on its way.
 * @param {Sender} tool
 * @param {Json} input With the tool's name and the request's URL, this identifies a write.
 * @param {Outgoing} request The call's first.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>} Call its `_onAnswered` just before the agent gets it.
 */
export async function deliver(tool, input, request, signal) {
  if (tool.effect === "read_only") {
    const steps = await stepsOf(tool, request, (step) => sendRead(tool, step, signal), signal);
    return steps?.follow(request) ?? notLoaded();
  }

  const key = keyFor(request.url, tool.name, input);
  const joined = inFlight.get(key);
  const start = () => attempt(tool, new CallId(key), request, signal).finally(() => inFlight.delete(key));
  const write = joined ?? (tool.view ? inTurn(request.url, start) : start());
  inFlight.set(key, write);
  const { reply, release } = await write;
  if (joined && reply.status === "cancelled" && !signal?.aborted) {
    // The first caller withdrew before anything ran, but this one still wants the write.
    return deliver(tool, input, request, signal);
  }
  const _onAnswered = () => {
    if (!isUnheard(signal)) release?.();
  };
  return { ...reply, ...(joined && { repeated: true }), _onAnswered };
}

/**
 * Return what follows a call's requests. Only an exposed view's call has more than one.
 * @param {Sender} tool
 * @param {Outgoing} first
 * @param {(request: Outgoing) => Promise<Reply>} send
 * @param {AbortSignal} [signal]
 */
async function stepsOf(tool, first, send, signal) {
  if (!tool.view) return { last: first, follow: send };
  const views = await load("views");
  return views && new views.Steps(first, send, signal);
}

/**
 * Start a write after the view's last one. Each sends a whole form, so it must see what that one saved.
 * @param {string} url
 * @param {() => Promise<Outcome>} start
 */
function inTurn(url, start) {
  const [view] = url.split("?");
  const write = lastWrites.get(view)?.then(start, start) ?? start();
  lastWrites.set(view, write);
  return write;
}

/**
 * Make one try of a write, and decide what becomes of its id.
 * @param {Sender} tool
 * @param {CallId} callId
 * @param {Outgoing} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Outcome>}
 */
async function attempt(tool, callId, request, signal) {
  const reply = await sendConfirmed(tool, request, callId, signal);
  if (isSuccess(reply) || reply._page?.settled) return { reply, release: () => callId.release() };

  // Even a refusal keeps the id, because Chromium may have sent the request twice without telling us.
  const unheard = isUnheard(signal) && reply.status !== "cancelled";
  callId.keep(unheard || reply.status === "unknown_outcome");
  return { reply: callId.wasInDoubt && !tool.idempotent ? withDoubt(reply) : reply };
}

/**
 * Send a write's requests, and ask the person if the server wants their confirmation.
 * @param {Sender} tool
 * @param {Outgoing} first
 * @param {CallId} callId
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
async function sendConfirmed(tool, first, callId, signal) {
  const id = { "X-WebMCP-Call": callId.id };
  /** @param {Outgoing} request */
  const send = async (request) => {
    if (!request.is_real) return sendRead(tool, withHeaders(request, id), signal);
    // The id is saved first, in case the page unloads before the reply arrives.
    callId.keep(true);
    const reply = await sendWrite(tool, withHeaders(request, id), signal);
    if (reply._page?.confirm) callId.keep(false);
    return reply;
  };

  const steps = await stepsOf(tool, first, send, signal);
  if (!steps) return notLoaded();
  const reply = await steps.follow(first);
  if (!reply._page?.confirm) return reply;
  const dialogs = await load("confirm");
  if (!dialogs) return notLoaded();
  return dialogs.confirm(reply, {
    signal,
    inDoubt: callId.wasInDoubt,
    approve: (approval) => steps.follow(withHeaders(steps.last, { "X-WebMCP-Approval": approval })),
    decline: (approval) => sendWrite(tool, withHeaders(steps.last, { ...id, "X-WebMCP-Declined": approval })),
  });
}
