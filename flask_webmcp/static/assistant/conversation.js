// Sees a question through: it asks the server for each reply, and runs the calls that the model asks for.
//
// The server has what the model is sent. The page has what the person is shown, and what it has yet to
// send. That is saved after each change, so the next page can go on where this one stopped. Asking the
// model again is harmless, but a call that has begun is never made a second time.

import { hasWorked } from "../common/outcomes.js";
import { pageOwner } from "../common/private.js";
import { isLeaving, safeDocument, withMessage } from "../runtime.js";
import { answerOnLeaving, callEntry, isSafeToRepeat, runCall, signInUrlOf } from "./calls.js";
import { AWAITED_SIGN_IN, INTERRUPTED, NOT_ASKED_AGAIN, NOT_STARTED } from "./calls.js";
import { NoReply, requestReply } from "./server.js";
import { words } from "./words.js";

/** @import { Basis, CallEntry, Entry, Transcript } from "./transcript.js" */
/** @typedef {{text: string, title: string, url: string}} Asked */
/**
 * @typedef {object} State
 * @property {Entry[]} entries What the person is shown.
 * @property {string | null} ticket Stands for the server's conversation, up to its last reply.
 * @property {PlannedCall[]} openCalls That reply's calls that have no result yet, in order.
 * @property {Reply[]} results Those of its other calls.
 * @property {Asked | null} stopped The last words whose reply was stopped half-way.
 * @property {Asked | null} question The words that have no reply yet.
 * @property {boolean} isAnswering Whether the last question is still being worked on.
 * @property {SignIn | null} signIn Is set while the first open call waits for the person to sign in.
 * @property {number} leftAt When the last page was left, or zero while a page is open.
 */
/**
 * @typedef {object} SignIn
 * @property {Reply} refusal
 * @property {number} since
 * @property {string} [owner] Who was signed in then.
 * @property {string} [leftPath] The page from which the person followed our link.
 */
/**
 * @typedef {object} Listener
 * @property {Transcript} transcript
 * @property {(activity: string) => void} onActivity Says what is going on. Empty text means idle.
 * @property {(view: HTMLElement) => void} onSaid Gets each new reply or problem.
 * @property {(question: string) => void} onUnanswered Hands back a question that got no reply.
 */

const BACK_FROM_SIGN_IN = "The user has since been to the sign-in page. Unless this has run already, call it again.";

const MAX_ENTRIES = 200;
/** Someone who comes back later than this does not expect the model to start calling tools. */
const MILLISECONDS_TO_RETURN = 60_000;
const MILLISECONDS_TO_SIGN_IN = 600_000;
const MILLISECONDS_BETWEEN_LOOKS = 100;

/** @returns {State} */
function emptyState() {
  const forTheServer = { ticket: null, openCalls: [], results: [], stopped: null, question: null };
  return { entries: [], ...forTheServer, isAnswering: false, signIn: null, leftAt: 0 };
}

export class Conversation {
  #saved;
  #listener;
  /** @type {State} */
  #state;
  #control = new AbortController();
  /** The part of a reply that has arrived. @type {Rendered | null} */
  #draft = null;
  /** After the page is left or the conversation is cleared, late results must change nothing. */
  #isClosed = false;

  /**
   * @param {import("../common/private.js").PrivateValue} saved
   * @param {Listener} listener
   */
  constructor(saved, listener) {
    this.#saved = saved;
    this.#listener = listener;
    this.#state = saved.read() ?? emptyState();
  }

  get isAnswering() {
    return this.#state.isAnswering;
  }

  get awaitsSignIn() {
    return this.#state.signIn !== null;
  }

  /** Show the saved conversation, and go on with a question that a navigation interrupted. */
  resume() {
    const { entries, isAnswering, leftAt } = this.#state;
    this.#listener.transcript.reset(entries);
    this.#listener.onActivity("");
    if (!isAnswering) return this.carryOnIfSignedIn(location.pathname);

    this.#state.leftAt = 0;
    this.#closeOpenCalls();
    if (Date.now() - leftAt < MILLISECONDS_TO_RETURN) return void this.#answer();
    this.#show({ kind: "note", text: words.pageLeft });
    this.#finish();
  }

  /** @param {string} text */
  ask(text) {
    this.#closeOpenCalls();
    this.#state.question = { text, title: safeDocument.title, url: location.href.split("#")[0] };
    this.#show({ kind: "question", text });
    this.#answer();
  }

  noteLeavingToSignIn() {
    if (this.#state.signIn) this.#state.signIn.leftPath = location.pathname;
    this.#save();
  }

  /**
   * Go on from the refused call, if the person has followed our link and has signed in or come back.
   * Whoever signs in by another way may not be the one who asked.
   * @param {string} [arrivedAt] The path of a page that has just loaded.
   */
  carryOnIfSignedIn(arrivedAt) {
    const { signIn } = this.#state;
    if (!signIn || (signIn.owner === pageOwner() && !(arrivedAt && arrivedAt === signIn.leftPath))) return;
    if (!signIn.leftPath || Date.now() - signIn.since > MILLISECONDS_TO_SIGN_IN) return this.#closeOpenCalls();
    signIn.refusal = withMessage(signIn.refusal, BACK_FROM_SIGN_IN);
    if (isSafeToRepeat(this.#state.openCalls[0])) this.#endSignIn();
    else this.#closeOpenCalls(AWAITED_SIGN_IN);
    this.#answer();
  }

  /** A write that has been sent cannot be taken back, so its result is still awaited. */
  stop() {
    this.#listener.onActivity(words.stopping);
    this.#control.abort();
  }

  /** Save the conversation for the next page, and end all work on this one. */
  leave() {
    const [[call], last] = [this.#state.openCalls, this.#callsSinceQuestion().at(-1)];
    const answer = call && last && !last.outcome && answerOnLeaving(call);
    if (answer) this.#settleCall(last, answer);
    // Someone who pressed Stop does not want the next page to go on.
    if (!this.#control.signal.aborted) this.#state.leftAt = Date.now();
    this.#save();
    this.#isClosed = true;
    this.#control.abort();
  }

  /** Erase the conversation, and end all work on it. Without its ticket, nobody can read the server's part. */
  erase() {
    this.#state = emptyState();
    this.leave();
  }

  /** Run calls and ask the model in turn, until it replies without any. The server limits the steps. */
  async #answer() {
    this.#control = new AbortController();
    const { signal } = this.#control;
    this.#state.isAnswering = true;
    this.#save();
    try {
      do {
        await this.#runCalls(signal);
        if (this.awaitsSignIn) break;
        await this.#waitWhileLeaving(signal);
        await this.#getReply(signal);
      } while (this.#state.openCalls.length);
      this.#finish();
    } catch (error) {
      if (!this.#isClosed) this.#breakOff(signal.aborted ? null : NoReply.from(error));
    }
  }

  /** @param {AbortSignal} signal */
  async #getReply(signal) {
    signal.throwIfAborted();
    this.#listener.onActivity(words.working);
    /** @param {Draft} draft */
    const onDraft = ({ text, is_thinking: isThinking }) => {
      this.#listener.onActivity(isThinking ? words.thinking : words.working);
      this.#showDraft(text);
    };
    const reply = await requestReply(this.#state, onDraft, signal);
    signal.throwIfAborted();

    this.#showDraft(null);
    Object.assign(this.#state, { ticket: reply.ticket, openCalls: reply.calls, results: [], stopped: null, question: null });
    if (reply.has_forgotten) this.#show({ kind: "note", text: words.forgotten });
    const basis = reply.calls.length && this.#basis() === "nothing" ? "preface" : this.#basis();
    if (reply.text) this.#listener.onSaid(this.#show({ kind: "reply", text: reply.text, basis }));
    if (reply.is_cut_off) this.#show({ kind: "note", text: words.cutOff });
    this.#save();
  }

  /**
   * Run the calls one after another. The runtime puts a navigation off while calls keep coming,
   * so they all run on the page whose tools the model was given.
   * @param {AbortSignal} signal
   */
  async #runCalls(signal) {
    while (this.#state.openCalls.length && !this.awaitsSignIn) {
      signal.throwIfAborted();
      const [call] = this.#state.openCalls;
      const entry = callEntry(call);
      const hasDeclined = this.#callsSinceQuestion().some(({ outcome }) => outcome?.status === "declined");
      this.#listener.onActivity(entry.needsSending ? words.checkForm : words.working);
      this.#show(entry);
      const envelope = call.writes && hasDeclined ? NOT_ASKED_AGAIN : await runCall(call, signal);
      if (this.#isClosed) return;
      if (signInUrlOf(envelope)) this.#awaitSignIn(entry, envelope);
      else this.#settleCall(entry, envelope);
    }
  }

  /**
   * The next page should ask the model, with its own tools. Usually this page is gone before the
   * wait ends, but a download leaves it where it is.
   * @param {AbortSignal} signal
   */
  async #waitWhileLeaving(signal) {
    while (isLeaving() && !signal.aborted) await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_LOOKS));
  }

  /**
   * @param {CallEntry} entry
   * @param {Reply} refusal
   */
  #awaitSignIn(entry, refusal) {
    this.#state.signIn = { refusal, since: Date.now(), owner: pageOwner() };
    Object.assign(entry, { outcome: { status: refusal.status }, signInUrl: signInUrlOf(refusal) });
    this.#listener.onSaid(this.#show(entry));
  }

  #endSignIn() {
    this.#state.signIn = null;
    const entry = this.#state.entries.findLast((each) => each.kind === "call");
    if (entry) this.#show(Object.assign(entry, { signInUrl: undefined }));
  }

  /**
   * Record the result of the first open call.
   * @param {CallEntry} entry
   * @param {Reply} envelope
   */
  #settleCall(entry, envelope) {
    const state = this.#state;
    state.openCalls.shift();
    state.results.push(envelope);
    entry.outcome = { status: envelope.status, error: envelope.error };
    this.#show(entry);
  }

  /**
   * Tell the model and the person what became of the calls that will get no result.
   * @param {Reply} [notStarted] The answer for those that have not begun.
   */
  #closeOpenCalls(notStarted = NOT_STARTED) {
    const { entries, signIn } = this.#state;
    const last = entries.findLast((each) => each.kind === "call");
    if (signIn) this.#endSignIn();
    if (last && (signIn || !last.outcome)) this.#settleCall(last, signIn?.refusal ?? INTERRUPTED);
    for (const call of [...this.#state.openCalls]) this.#settleCall(callEntry(call), notStarted);
  }

  /** @param {NoReply | null} failure It is null if the person pressed Stop. */
  #breakOff(failure) {
    const state = this.#state;
    const partial = failure ? null : this.#draft;
    this.#showDraft(null);
    if (partial) this.#show({ kind: "reply", text: partial, basis: this.#basis() });
    if (partial && state.question) Object.assign(state, { stopped: state.question, question: null });
    this.#closeOpenCalls();
    if (failure) this.#listener.onSaid(this.#show({ kind: "problem", text: words.problems[failure.problem], cause: failure.message }));
    else this.#show({ kind: "note", text: words.stopped });

    // Without these, every later question would fail in the same way.
    if (failure?.problem === "tooLong") state.results = state.results.map(({ status }) => ({ status }));
    if (failure?.problem === "expired") Object.assign(state, { ticket: null, results: [] });
    this.#finish();
  }

  #finish() {
    // A question that got no reply is withdrawn, so that the model does not act on it later.
    if (this.#state.question) this.#listener.onUnanswered(this.#state.question.text);
    Object.assign(this.#state, { question: null, isAnswering: false });
    this.#save();
    if (!this.#isClosed) this.#listener.onActivity("");
  }

  #callsSinceQuestion() {
    const { entries } = this.#state;
    return entries.slice(entries.findLastIndex(({ kind }) => kind === "question") + 1).filter((entry) => entry.kind === "call");
  }

  /**
   * A call that failed no longer counts once the same tool has been called again. Of one that was
   * only submitted, nobody knows whether it worked.
   * @returns {Basis}
   */
  #basis() {
    const outcomes = new Map(this.#callsSinceQuestion().map(({ name, outcome }) => [name, outcome]));
    if (!outcomes.size) return "nothing";
    return [...outcomes.values()].every((outcome) => outcome && hasWorked(outcome) && outcome.status !== "submitted") ? "results" : "failures";
  }

  /** @param {Rendered | null} text */
  #showDraft(text) {
    this.#draft = text;
    this.#listener.transcript.showDraft(text && { kind: "reply", text, basis: this.#basis() });
  }

  /** @param {Entry} entry A new entry, or one that has changed. */
  #show(entry) {
    const { entries } = this.#state;
    if (!entries.includes(entry)) this.#state.entries = [...entries, entry].slice(-MAX_ENTRIES);
    this.#save();
    return this.#listener.transcript.show(entry);
  }

  #save() {
    if (!this.#isClosed) this.#saved.write(this.#state);
  }
}
