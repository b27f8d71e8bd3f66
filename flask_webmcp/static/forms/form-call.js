// One call of a form's tool. Its stage decides what happens when something tries to submit the form.

import { cancelled, failure, toolNameOf, unshadowed } from "../runtime.js";
import { markAsFilled } from "./feedback.js";
import { snapshotOf } from "./fields.js";
import { Filling } from "./filling.js";
import { formNamed, hasAutosubmit, submitButtonOf, submitButtonsOf } from "./form.js";
import { Handover, notSeenSent, sentByPage } from "./handover.js";
import { expectEchoAt, removeUnreadableLeftovers } from "./leftovers.js";
import { keptFieldsOf, requestFor } from "./request.js";
import { isInDoubt, send } from "./sending.js";

/**
 * A call goes through these stages in order, and may skip some.
 * - filling: the agent's values are being written.
 * - waiting: the form has no autosubmit, and the person has yet to submit it.
 * - submitting: the page's handlers have the submission. A captcha may keep it for a while.
 * - sending: our request is on its way.
 * - answered: the agent has its answer.
 * @typedef {"filling" | "waiting" | "submitting" | "sending" | "answered"} Stage
 */

/** How long a script that has stopped a submission is given to submit the form after all. */
const MILLISECONDS_FOR_THE_PAGE = 3000;
/** How long an answered call still holds back repeats: a late script, or the rest of a double click. */
const MILLISECONDS_GUARDED = 3000;

const NO_BUTTON = "The form has no submit button and is not sent by itself, so nothing was done. Tell the person.";

/** @type {Map<HTMLFormElement, FormCall>} */
const calls = new Map();

/** @param {HTMLFormElement} form */
export const latestCall = (form) => calls.get(form);

/** Record that the person has clicked or pressed a key, so the next submission may be theirs. */
export function notePersonActed() {
  for (const call of calls.values()) call.personActed = true;
}

export class FormCall {
  /** @type {Stage} */
  stage = "filling";
  /** Whether the person has acted since the form was filled in or sent. */
  personActed = false;

  #form;
  #run;
  #signal;
  /** @type {PromiseWithResolvers<Reply>} */
  #outcome = Promise.withResolvers();
  /** @type {Filling | undefined} */
  #filling;
  /** The form's values, while a POST of them is on its way. @type {string | undefined} */
  #posting;
  /** Whether the form was posted, and the page that follows is on its way. */
  #leaving = false;
  #timer = 0;
  /** @type {Handover | undefined} */
  #handover;
  /** @type {MutationObserver | undefined} */
  #removals;

  /**
   * @param {HTMLFormElement} form
   * @param {Json} run The runtime's record of the call.
   * @param {AbortSignal} [signal]
   */
  constructor(form, run, signal) {
    this.#form = form;
    this.#run = run;
    this.#signal = signal;
    calls.set(form, this);
    signal?.addEventListener("abort", () => this.#abort());
  }

  get answer() {
    return this.#outcome.promise;
  }

  /**
   * Fill the form in, and then submit it or wait for the person to.
   * @param {Json} input
   */
  fill(input) {
    const form = this.#form;
    this.#filling = new Filling(form, input);
    if (this.#filling.faults.size) {
      this.#giveUp(invalidInput(this.#filling.faults));
    } else if (!unshadowed(form).isConnected) {
      this.#giveUp(failure("conflict", "The page replaced the form while it was being filled in. Nothing was sent."));
    } else if (hasAutosubmit(form)) {
      this.beginSubmitting();
      unshadowed(form).requestSubmit(submitButtonOf(form));
    } else if (submitButtonsOf(form).length) {
      this.#waitForPerson();
      submitButtonOf(form)?.focus();
    } else {
      this.#giveUp(failure("failed", NO_BUTTON));
    }
  }

  /**
   * Decide on an attempt to submit the form, by the person or by the page's script.
   * @returns {"block" | "take" | "ignore"} To take it is to make it this call's submission.
   */
  judgeSubmission() {
    if (this.stage === "submitting") return "take";
    // Unless the person has acted, it is a script's reaction to the agent's values, such as `onchange`.
    if (this.stage === "filling" || !this.personActed) return "block";
    if (this.stage === "waiting") return "take";
    return this.#leaving || this.#posting === snapshotOf(this.#form) ? "block" : "ignore";
  }

  /** Give the page's handlers their turn. */
  beginSubmitting() {
    this.#enter("submitting");
    this.#handover = new Handover(this.#form, (answer) => this.leaveToPage(answer));
    this.#timer = setTimeout(() => this.#stopWaitingForPage(), MILLISECONDS_FOR_THE_PAGE);
  }

  /**
   * Send the form, if it is one that we can send.
   * @param {HTMLElement | null} button
   * @returns {boolean} Whether this call has sent the form, so that the browser must not.
   */
  submit(button) {
    if (this.stage !== "submitting") return this.stage === "sending";
    const request = requestFor(this.#form, button);
    if (request) this.#outcome.resolve(this.#send(request));
    else this.leaveToPage(sentByPage());
    return request !== null;
  }

  /**
   * End a call whose form the page or the browser sends. The values stay, as they may be read later.
   * @param {Reply | Promise<Reply>} answer
   */
  leaveToPage(answer) {
    if (this.stage !== "submitting") return;
    this.#enter("answered");
    this.#outcome.resolve(answer);
    const request = requestFor(this.#form, null);
    expectEchoAt(this.#form, request?.method === "GET" ? [location.href, request.url] : []);
    this.#forget();
  }

  /** End the call if it is still waiting for the person. */
  withdraw() {
    if (this.stage === "waiting") this.#giveUp(cancelled());
  }

  #waitForPerson() {
    const name = toolNameOf(this.#form);
    this.#enter("waiting");
    this.#removals = new MutationObserver(() => formNamed(name) === this.#form || this.withdraw());
    this.#removals.observe(document, { attributeFilter: ["toolname", "tooldescription"], childList: true, subtree: true });
  }

  #stopWaitingForPage() {
    const faults = this.#handover?.refusals();
    if (!faults?.size) this.leaveToPage(notSeenSent());
    else if (hasAutosubmit(this.#form) || !this.#filling) this.#giveUp(invalidInput(faults));
    // The page has shown the person what to mend.
    else this.#waitForPerson();
  }

  #abort() {
    // What the person has submitted goes ahead, whatever the agent does.
    if (!hasAutosubmit(this.#form)) this.leaveToPage(notSeenSent());
    this.withdraw();
  }

  /** @param {Json} request */
  async #send(request) {
    const form = this.#form;
    const isPost = request.method === "POST";
    this.#enter("sending");
    this.personActed = false;
    if (isPost) this.#posting = snapshotOf(form);
    else if (this.#filling) request.kept = keptFieldsOf(form, this.#filling.given);

    const { reply, landing } = await send(form, request, this.#signal);
    this.#posting = undefined;
    this.#leaving = isPost && Boolean(landing);
    if (calls.get(form) === this) {
      // After a POST that worked, what the server renders in the form is its own data and no echo.
      const echoes = !isPost || reply.status === "invalid_input";
      expectEchoAt(form, echoes ? [location.href, request.url, landing ?? request.url] : []);
      // The person may have to send the same values again.
      if (!isInDoubt(form)) removeUnreadableLeftovers(form);
    }
    this.#guard();
    return reply;
  }

  /** @param {Reply} answer Says why nothing was sent. */
  #giveUp(answer) {
    this.personActed = false;
    this.#guard();
    this.#filling?.undo();
    this.#run.stale = false;
    this.#outcome.resolve(answer);
  }

  #guard() {
    this.#enter("answered");
    this.#timer = setTimeout(() => this.#forget(), MILLISECONDS_GUARDED);
  }

  #forget() {
    if (calls.get(this.#form) === this) calls.delete(this.#form);
  }

  /** @param {Stage} stage */
  #enter(stage) {
    if (this.stage === "waiting" || stage === "waiting") markAsFilled(this.#form, stage === "waiting");
    // Edits until now were the agent's own or the person's review, so they do not outdate the result.
    if (stage === "submitting") Object.assign(this.#run, { stale: false, waitsForPerson: false });
    if (stage === "waiting") this.#run.waitsForPerson = true;
    clearTimeout(this.#timer);
    this.#handover?.stop();
    this.#removals?.disconnect();
    this.stage = stage;
  }
}

/** @param {Map<string, string>} faults */
function invalidInput(faults) {
  // As on the server, only our own wording is put in lower case after the colon.
  const clauses = [...faults].map(([name, text]) => (name ? `${name}: ${text.replace(/^Give /, "give ")}` : text));
  const named = [...faults].filter(([name]) => name);
  const envelope = failure("invalid_input", clauses.join(" "));
  return named.length ? { ...envelope, fields: Object.fromEntries(named) } : envelope;
}
