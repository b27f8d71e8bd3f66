// Keeps the answer of a form's call that its agent may not have heard, for the next identical call.
//
// The server has a record of the write, but gives it only for the same submission. The person may have
// edited that, and should not have to make it again.

import { load, pageUser, StoredValue } from "../runtime.js";

/** @typedef {{key: string, user: string, answer: Reply, callId: string}} Unheard */

/** An answer goes along to the page that its form led to, and no further: another user may be there by then. */
const handedOn = new StoredValue("webmcp:unheard");

/** @type {Map<string, Unheard>} */
const unheard = new Map();
/** Where the last of them led. @type {string | undefined} */
let lastLanding;
/** The writes whose answer some caller has heard, though another that joined it may not have. @type {Set<string>} */
const heardIds = new Set();

export function receiveUnheardAnswers() {
  const stored = handedOn.read();
  if (stored) handedOn.write(null);
  if (stored?.landing === location.href) for (const each of stored.answers) unheard.set(each.key, each);
}

/**
 * Arrange for a write's answer to be kept if it is not heard, and to be forgotten if it is.
 * @param {string} key
 * @param {Reply} reply
 * @returns {Reply}
 */
export function keptIfUnheard(key, reply) {
  const { callId, exit } = reply._page ?? {};
  if (!callId) return reply;
  /** @param {Reply} answer */
  const _onUnheard = (answer) => {
    if (heardIds.has(callId)) return;
    unheard.set(key, { key, user: pageUser(), answer, callId });
    lastLanding = exit?.url?.href;
    saveUnheard();
  };
  /** @param {Reply} answer */
  const _onHeard = (answer) => {
    heardIds.add(callId);
    if (unheard.delete(key)) saveUnheard();
    reply._onHeard?.(answer);
  };
  return { ...reply, _onHeard, _onUnheard };
}

/**
 * Return the answer that is kept for a call, once.
 * @param {string} key
 * @returns {Promise<Reply | undefined>}
 */
export async function takeUnheard(key) {
  const kept = unheard.get(key);
  if (!kept) return undefined;
  unheard.delete(key);
  saveUnheard();
  if (kept.user !== pageUser()) return undefined;
  (await load("writes"))?.releaseCallId(kept.callId);
  return { ...kept.answer, repeated: true };
}

function saveUnheard() {
  handedOn.write(lastLanding && unheard.size ? { landing: lastLanding, answers: [...unheard.values()] } : null);
}
