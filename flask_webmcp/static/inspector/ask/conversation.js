// Holds the conversation with the model, and runs the calls that the model asks for.
//
// The state is saved after each change, so the next page can go on where this one stopped. Asking
// the model again is harmless, but a call that has begun is never made a second time.

import { isLeaving, safeDocument } from "../../runtime.js";
import { callTool } from "../calls.js";
import { stored } from "../storage.js";
import { parseInput } from "../values.js";
import { AskError, requestReply } from "./relay.js";

/** @typedef {import("./transcript.js").Entry} Entry */
/** @typedef {import("./transcript.js").CallEntry} CallEntry */
/**
 * @typedef {object} State
 * @property {Json[]} messages What the model is sent, in the Chat Completions format.
 * @property {Entry[]} entries What the person is shown.
 * @property {Json[]} openCalls The model's calls that have no result yet, in order.
 * @property {boolean} isAnswering Whether the last question is still being worked on.
 * @property {number} leftAt When the last page was left, or zero while a page is open.
 */
/**
 * @typedef {object} Listener
 * @property {import("./transcript.js").Transcript} transcript
 * @property {(activity: string) => void} onActivity Says what is going on. Empty text means idle.
 * @property {(question: string) => void} onUnanswered Hands back a question that got no reply.
 */

const MAX_ENTRIES = 200;
/** Someone who comes back later than this does not expect the model to start calling tools. */
const RESUME_WITHIN_MILLISECONDS = 60_000;
/** A navigation may leave the page where it is, as a download does. */
const NAVIGATION_WAIT_MILLISECONDS = 10_000;

const NOT_STARTED = { status: "cancelled", error: "The call was not run.", retryable: true };
const INTERRUPTED = {
  status: "unknown_outcome",
  error: "The page was left during this call, which may or may not have taken effect.",
  retryable: false,
};

const savedState = stored("conversation");

/** @returns {State} */
function emptyState() {
  return { messages: [], entries: [], openCalls: [], isAnswering: false, leftAt: 0 };
}

export class Conversation {
  #listener;
  /** @type {State} */
  #state = savedState.read() ?? emptyState();
  #control = new AbortController();
  /** The text of the reply that is streaming in. */
  #draft = "";
  /** After the page is left or the conversation is cleared, late results must change nothing. */
  #isClosed = false;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  get isAnswering() {
    return this.#state.isAnswering;
  }

  /** Show the saved conversation, and go on with a question that a navigation interrupted. */
  resume() {
    const { entries, isAnswering, leftAt } = this.#state;
    this.#listener.transcript.reset(entries);
    this.#listener.onActivity("");
    if (!isAnswering) return;

    this.#state.leftAt = 0;
    this.#closeOpenCalls();
    if (Date.now() - leftAt < RESUME_WITHIN_MILLISECONDS) {
      this.#answer();
    } else {
      this.#show({ kind: "note", text: "Stopped, because the page was left." });
      this.#finish();
    }
  }

  /** @param {string} question */
  ask(question) {
    const page = { title: safeDocument.title, url: location.href };
    this.#state.messages.push({ role: "user", content: question, page });
    this.#show({ kind: "question", text: question });
    this.#answer();
  }

  /** A write that has been sent cannot be taken back, so its result is still awaited. */
  stop() {
    this.#listener.onActivity("Stopping…");
    this.#control.abort();
  }

  /** Save the conversation for the next page, and end all work on this one. */
  leave() {
    // Someone who pressed Stop does not want the next page to go on.
    if (!this.#control.signal.aborted) this.#state.leftAt = Date.now();
    this.#save();
    this.#isClosed = true;
    this.#control.abort();
  }

  /** Erase the conversation, and end all work on it. */
  erase() {
    this.leave();
    savedState.write(emptyState());
  }

  /** Ask the model and run its calls, until it replies without any. The relay limits the steps. */
  async #answer() {
    this.#control = new AbortController();
    const { signal } = this.#control;
    this.#state.isAnswering = true;
    this.#save();
    try {
      await this.#getReply(signal);
      while (this.#state.openCalls.length) {
        await this.#runCalls(signal);
        if (isLeaving()) await this.#waitForNextPage(signal);
        await this.#getReply(signal);
      }
    } catch (error) {
      if (this.#isClosed) return;
      this.#keepReply({ role: "assistant", content: this.#draft });
      this.#closeOpenCalls();
      if (signal.aborted) this.#show({ kind: "note", text: "Stopped." });
      else return this.#fail(/** @type {Error} */ (error));
    }
    this.#finish();
  }

  /** @param {AbortSignal} signal */
  async #getReply(signal) {
    signal.throwIfAborted();
    this.#listener.onActivity("Waiting for the model…");
    const onText = (/** @type {string} */ text) => {
      this.#draft += text;
      this.#listener.transcript.showDraft(this.#draft);
    };
    const message = await requestReply(this.#state.messages, onText, signal);
    signal.throwIfAborted();
    if (!this.#keepReply(message)) throw new AskError("The model's reply was empty.");
  }

  /**
   * The message is kept unchanged, since an API may need fields of its own back.
   * @param {Json} message
   * @returns {boolean} Whether the message had any text or calls to keep.
   */
  #keepReply(message) {
    this.#draft = "";
    this.#listener.transcript.showDraft("");
    const text = message.content.trim();
    if (!text && !message.tool_calls) return false;

    this.#state.messages.push(message);
    this.#state.openCalls = [...(message.tool_calls ?? [])];
    if (text) this.#show({ kind: "reply", text });
    return true;
  }

  /**
   * Run the calls one after another. The runtime puts a navigation off while calls keep coming,
   * so they all run on the page whose tools the model was given.
   * @param {AbortSignal} signal
   */
  async #runCalls(signal) {
    while (this.#state.openCalls.length) {
      signal.throwIfAborted();
      const entry = callEntry(this.#state.openCalls[0]);
      this.#listener.onActivity(`Calling ${entry.name}…`);
      this.#show(entry);
      const envelope =
        typeof entry.input === "string"
          ? malformedArguments(entry.input)
          : await callTool("model", entry.name, entry.input, signal);
      if (this.#isClosed) return;
      this.#settleCall(entry, envelope);
    }
  }

  /**
   * The next page should ask the model, with its own tools. Usually this page is gone before the
   * wait ends.
   * @param {AbortSignal} signal
   */
  async #waitForNextPage(signal) {
    signal.throwIfAborted();
    this.#listener.onActivity("Opening the next page…");
    await new Promise((resolve) => {
      setTimeout(resolve, NAVIGATION_WAIT_MILLISECONDS);
      signal.addEventListener("abort", resolve);
    });
  }

  /**
   * Record the result of the first open call.
   * @param {CallEntry} entry
   * @param {Reply} envelope
   */
  #settleCall(entry, envelope) {
    const { messages, openCalls } = this.#state;
    const content = JSON.stringify(envelope);
    messages.push({ role: "tool", tool_call_id: openCalls.shift()?.id, content });
    entry.outcome = { status: envelope.status, error: envelope.error, stale: envelope.stale };
    this.#show(entry);
  }

  /** Tell the model and the person what became of the calls that will get no result. */
  #closeOpenCalls() {
    const last = this.#state.entries.at(-1);
    if (last?.kind === "call" && !last.outcome) this.#settleCall(last, INTERRUPTED);
    for (const call of [...this.#state.openCalls]) this.#settleCall(callEntry(call), NOT_STARTED);
  }

  /** @param {Error} error */
  #fail(error) {
    this.#show({ kind: "problem", text: error.message });
    this.#finish();
    // Without this, every later question would be too long as well.
    if (error instanceof AskError && error.tooLong && this.#state.messages.length) {
      this.#state.messages = [];
      const text = "The model now starts afresh. Give it the details again.";
      this.#show({ kind: "note", text });
    }
  }

  #finish() {
    // A question that got no reply is withdrawn, so that the model does not act on it later.
    const { messages } = this.#state;
    if (messages.at(-1)?.role === "user") this.#listener.onUnanswered(messages.pop()?.content);
    this.#state.isAnswering = false;
    this.#save();
    this.#listener.onActivity("");
  }

  /** @param {Entry} entry A new entry, or one that has changed. */
  #show(entry) {
    const { entries } = this.#state;
    if (!entries.includes(entry)) this.#state.entries = [...entries, entry].slice(-MAX_ENTRIES);
    this.#listener.transcript.show(entry);
    this.#save();
  }

  #save() {
    savedState.write(this.#state);
  }
}

/**
 * @param {Json} call An item of a message's `tool_calls`.
 * @returns {CallEntry} Its input is the model's own text if that is not a JSON object.
 */
function callEntry({ function: { name, arguments: text } }) {
  try {
    return { kind: "call", name, input: parseInput(text) };
  } catch {
    return { kind: "call", name, input: text };
  }
}

/** @param {string} text */
function malformedArguments(text) {
  const error = "The arguments were not a JSON object, so the call was not run.";
  return { status: "invalid_input", error, arguments: text, retryable: false };
}
