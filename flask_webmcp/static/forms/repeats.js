// Makes one write of a form's call, when an agent has given up waiting for it and calls again.
//
// The server has a record of the write, but gives it only for the same submission. The person may have
// edited that, and should not have to make it again. So the page keeps the answer itself. It does so for
// any form, since a script may post one whose markup says GET.

import { isSuccess, load, pageUser, StoredValue, withMessage } from "../runtime.js";
import { keyFor } from "../writes/keys.js";

/** @typedef {{answer: Reply, callId?: string, page: string, user: string, saved: number}} Unheard */
/** @typedef {{reply: Promise<Reply>, page: string, signal?: AbortSignal, wasHeard?: boolean}} Attempt */

const MILLISECONDS_UNHEARD = 10 * 60 * 1000;
/** A script that has sent a form does not say where it goes next. A page that loads this soon is taken to be its doing. */
const MILLISECONDS_FOR_A_SCRIPTS_MOVE = 10000;

/** The calls that have no answer yet, by their page, tool and input. @type {Map<string, Attempt>} */
const attempts = new Map();
/** The answers that no agent may have heard, by their tool and input. @type {Map<string, Unheard>} */
const unheard = new Map();
/** An answer goes along to the page that its form led to, and no further: another user may be there by then. */
const handedOn = new StoredValue("webmcp:unheard");

export function receiveUnheardAnswer() {
  const stored = handedOn.read();
  if (!stored) return;
  handedOn.write(null);
  const follows = stored.landing ? stored.landing === location.href : Date.now() - stored.kept.saved < MILLISECONDS_FOR_A_SCRIPTS_MOVE;
  if (follows) unheard.set(stored.key, stored.kept);
}

/**
 * Make a call, unless the same one is under way or its answer is still owed.
 * @param {Tool} tool
 * @param {Json} input
 * @param {AbortSignal | undefined} signal
 * @param {() => Promise<Reply>} start
 * @returns {Promise<Reply>}
 */
export async function callOnce(tool, input, signal, start) {
  const key = keyFor("", tool.name, input);
  if (unheard.has(key)) return (await takeUnheard(key)) ?? callOnce(tool, input, signal, start);

  const page = location.pathname + location.search;
  const place = `${key} ${page}`;
  const joined = attempts.get(place);
  const attempt = joined ?? { reply: start().finally(() => attempts.delete(place)), page, signal };
  attempts.set(place, attempt);
  const reply = await attempt.reply;
  // The first caller may have withdrawn, while this one still wants the call.
  if (joined?.signal?.aborted && reply.status === "cancelled") return callOnce(tool, input, signal, start);
  return { ...reply, ...(joined && { repeated: true }), ...keeping(key, attempt, reply) };
}

/**
 * Return what keeps an answer if no caller hears it.
 * @param {string} key
 * @param {Attempt} attempt
 * @param {Reply} reply
 * @returns {Pick<Reply, "_onHeard" | "_onUnheard">}
 */
function keeping(key, attempt, reply) {
  const { callId, exit } = reply._page ?? {};
  const isLeftToPage = !reply._page;
  // What a script gives to `respondWith` need not have a status.
  const mayHaveRun = isLeftToPage && (reply.status === undefined || reply.status === "unknown_outcome");
  if (!(callId || isSuccess(reply) || mayHaveRun)) return {};
  return {
    _onHeard(answer) {
      attempt.wasHeard = true;
      if (unheard.delete(key)) handedOn.write(null);
      reply._onHeard?.(answer);
    },
    _onUnheard(answer) {
      if (attempt.wasHeard) return;
      const kept = { answer, callId, page: attempt.page, user: pageUser(), saved: Date.now() };
      unheard.set(key, kept);
      if (exit?.url || isLeftToPage) handedOn.write({ landing: exit?.url?.href, key, kept });
    },
  };
}

/**
 * Return the answer that is kept for a call, unless it is old or another user's, and forget it.
 * @param {string} key
 * @returns {Promise<Reply | undefined>}
 */
async function takeUnheard(key) {
  const kept = unheard.get(key);
  unheard.delete(key);
  handedOn.write(null);
  if (kept?.user !== pageUser() || Date.now() - kept.saved > MILLISECONDS_UNHEARD) return undefined;
  if (kept.callId) (await load("writes"))?.releaseCallId(kept.callId);
  // The agent may have heard it after all, and may mean this page's form, which can be another record's.
  const note = `This is the answer of an earlier try, at ${kept.page}. Nothing was sent now. To send the form that is here, call again.`;
  return withMessage({ ...kept.answer, repeated: true }, note);
}
