// Makes one call one write, however often the agent or the browser sends it.

import { failure, isSuccess, load, mayBeUnheard, notLoaded, withMessage } from "../runtime.js";
import { sendRead, sendWrite, stepsOf, withHeaders } from "../runtime.js";
import { CallId, releaseCallId } from "./call-ids.js";
import { keyFor } from "./keys.js";

export { releaseCallId };

const ASK_AGAIN = "This is the person's answer to an earlier try. To ask them again, call once more.";

/** The writes that are on their way, by key. @type {Map<string, Promise<Reply>>} */
const inFlight = new Map();
/** The last write to each exposed view. @type {Map<string, Promise<Reply>>} */
const lastWrites = new Map();
/** The person's refusals that no agent has heard yet, by key. The server keeps no record of them. @type {Map<string, Reply>} */
const refusals = new Map();
/** This is set once a write has needed it. @type {LazyModules["confirm"] | null} */
let dialogs = null;

/**
 * Carry out a write under its id, or join the same write if that is on its way.
 * @param {Sender} tool
 * @param {Json} input With the tool's name and the request's URL, this identifies a write.
 * @param {Outgoing} request The call's first.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
export async function write(tool, input, request, signal) {
  const key = keyFor(request.url, tool.name, input);
  const joined = inFlight.get(key);
  const refusal = refusals.get(key);
  if (refusal) return withMessage({ ...refusal, repeated: true }, ASK_AGAIN);

  const start = () => attempt(tool, new CallId(key), request, signal).finally(() => inFlight.delete(key));
  const outcome = joined ?? (tool.view ? inTurn(request.url, start) : start());
  inFlight.set(key, outcome);
  const reply = await outcome;
  if (!joined) return reply;
  // The first caller may have withdrawn before anything ran, while this one still wants the write.
  return reply.status === "cancelled" && !signal?.aborted ? write(tool, input, request, signal) : { ...reply, repeated: true };
}

/**
 * Start a write after the view's last one. Each sends a whole form, so it must see what that one saved.
 * @param {string} url
 * @param {() => Promise<Reply>} start
 */
function inTurn(url, start) {
  const [view] = url.split("?");
  const outcome = lastWrites.get(view)?.then(start, start) ?? start();
  lastWrites.set(view, outcome);
  return outcome;
}

/**
 * Make one try of a write, and decide what becomes of its id.
 * @param {Sender} tool
 * @param {CallId} callId
 * @param {Outgoing} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
async function attempt(tool, callId, request, signal) {
  const reply = await sendConfirmed(tool, request, callId, signal);
  dialogs?.tellOutcome(callId, reply);
  if (isSuccess(reply) || reply._page?.settled) {
    return { ...reply, _page: { ...reply._page, callId: callId.id }, _onHeard: () => releaseCallId(callId.id) };
  }

  // Even a refusal keeps the id, because Chromium may have sent the request twice without telling us.
  const isDropped = signal?.aborted && mayBeUnheard(signal) && reply.status !== "cancelled";
  callId.keep(isDropped || reply.status === "unknown_outcome");
  const answer = callId.wasInDoubt && !tool.idempotent ? withDoubt(reply) : reply;
  if (!reply._page?.refused) return answer;
  const refusal = { ...answer, _onHeard: () => refusals.delete(callId.key) };
  refusals.set(callId.key, refusal);
  return refusal;
}

/**
 * Amend the refusal of a write, because an earlier try of the same write may have run.
 * @param {Reply} refusal
 * @returns {Reply}
 */
function withDoubt(refusal) {
  if (refusal.status === "unknown_outcome") return refusal;
  const doubt = "An earlier try may have taken effect. It is safe to send the same input again.";
  if (refusal.status === "unavailable") {
    return { ...refusal, ...failure("unknown_outcome", `The site could not answer this try. ${doubt}`) };
  }
  return { ...refusal, ...failure(refusal.status, `${refusal.error} That concerns this try only. ${doubt}`) };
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
  dialogs ??= await load("confirm");
  if (!dialogs) return notLoaded();
  return dialogs.confirm(reply, {
    signal,
    key: callId.key,
    approve: (approval) => steps.follow(withHeaders(steps.last, { "X-WebMCP-Approval": approval })),
    decline: (approval) => sendWrite(tool, withHeaders(steps.last, { ...id, "X-WebMCP-Declined": approval })),
  });
}
