// One call of a form's tool. Its stage decides what happens when something tries to submit the form.

import { mayBeTyping } from "../common/focus.js";
import { cancelled, failure, isLeaving, toolNameOf, unshadowed, withMessage } from "../runtime.js";
import { markAsFilled } from "./feedback.js";
import { snapshotOf } from "./fields.js";
import { Filling } from "./filling.js";
import { captionOf, formNamed, hasAutosubmit, submitButtonOf } from "./form.js";
import { Handover, notSeenSent, sentByPage } from "./handover.js";
import { expectEchoAt, removeUnreadableLeftovers } from "./leftovers.js";
import { keptFieldsOf, requestFor } from "./request.js";
import { isInDoubt, send } from "./sending.js";
import { tryUntil } from "./settling.js";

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
/** How long a script is given to load the options that a value calls for, or to enable the button. */
const MILLISECONDS_TO_SETTLE = 1500;
/** How long an answered call still holds back repeats: a late script, or the rest of a double click. */
const MILLISECONDS_GUARDED = 3000;

const NO_BUTTON = "The form has no submit button and is not sent by itself, so nothing was done. Tell the person.";
const DISABLED_BUTTON = "The page keeps the form's button disabled for these values, so nothing was sent. Check the page.";

const replacedByPage = () => failure("conflict", "The page replaced the form while it was being filled in. Nothing was sent.");
const pageLeaves = () => failure("cancelled", "The page is leaving, so the form was not sent.", true);

/** @type {Map<HTMLFormElement, FormCall>} */
const calls = new Map();

/** @param {HTMLFormElement} form */
export const latestCall = (form) => calls.get(form);

/** Record that the person has clicked or pressed a key, so the next submission may be theirs. */
export function notePersonActed() {
  for (const call of calls.values()) call.personActed = true;
}

/** Answer the calls that wait for the person, if the page is about to leave without them. */
export function withdrawIfLeaving() {
  if (isLeaving()) for (const call of calls.values()) call.withdraw(pageLeaves());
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
  /** @type {PromiseWithResolvers<void>} */
  #stageEnd = Promise.withResolvers();
  /** @type {Filling | undefined} */
  #filling;
  /** The values that a click must not send, as a POST of them or the next page is on its way. @type {string | undefined} */
  #heldBack;
  /** What the agent is told of the button that the person chose, unless that was the first. */
  #buttonNote = "";
  #timer = 0;
  /** @type {Handover | undefined} */
  #handover;
  /** @type {MutationObserver | undefined} */
  #changes;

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
    return this.#outcome.promise.then((reply) => (this.#buttonNote ? withMessage(reply, this.#buttonNote) : reply));
  }

  /** Resolves when the call has left its present stage. */
  get nextStage() {
    return this.#stageEnd.promise;
  }

  /**
   * Fill the form in, and then submit it or wait for the person to.
   * @param {Json} input
   */
  async fill(input) {
    try {
      this.#filling = new Filling(this.#form, input);
      await this.#finishFilling(this.#filling);
    } finally {
      // If that has thrown, the form's next call must not wait for this one.
      if (this.stage === "filling") this.#guard();
    }
  }

  /** @param {Filling} filling */
  async #finishFilling(filling) {
    const form = this.#form;
    // Nothing shows that a script is fetching options, so a form that nobody reviews is given the whole time.
    const mustWait = () => filling.mayBeAheadOfPage || (hasAutosubmit(form) && filling.mayHaveOldOptions);
    const writeAgain = () => {
      filling.writeAgain();
      return !mustWait();
    };
    if (mustWait()) await tryUntil(writeAgain, MILLISECONDS_TO_SETTLE);
    if (filling.faults.size) await this.#refuse(invalidInput(filling.faults));
    else if (!unshadowed(form).isConnected) this.#giveUp(replacedByPage());
    else if (hasAutosubmit(form)) await this.#submitForPerson();
    else if (!submitButtonOf(form)) this.#giveUp(failure("failed", NO_BUTTON));
    else this.#handToPerson();
  }

  /**
   * The person has pressed a submit button. Its own handler may send the form, with no `submit` event.
   * @param {import("./form.js").Button} button
   */
  notePress(button) {
    if (this.stage !== "waiting") return;
    const isFirst = button === submitButtonOf(this.#form);
    this.#buttonNote = isFirst ? "" : `Of the form's buttons, the person pressed ${JSON.stringify(captionOf(button))}.`;
    this.#handover?.stop();
    this.#handover = new Handover(this.#form, (answer) => {
      this.#enter("submitting");
      this.leaveToPage(answer);
    });
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#handover?.stop(), MILLISECONDS_FOR_THE_PAGE);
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
    return this.#heldBack === snapshotOf(this.#form) ? "block" : "ignore";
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
    if (request) this.#outcome.resolve(this.#send(request).finally(() => this.#guard()));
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
  withdraw(answer = cancelled()) {
    if (this.stage !== "waiting") return;
    this.#giveUp(answer);
    // A click that was meant for the agent's values must not send what is left without them.
    if (isLeaving()) this.#heldBack = snapshotOf(this.#form);
  }

  /** Press the form's button, as the person's Enter would. Its handlers run, and it may be disabled. */
  async #submitForPerson() {
    const form = this.#form;
    const canSubmit = () => !submitButtonOf(form)?.matches(":disabled");
    if (!canSubmit()) await tryUntil(canSubmit, MILLISECONDS_TO_SETTLE);
    if (this.#signal?.aborted) return this.#giveUp(cancelled());
    if (!canSubmit()) return this.#refuse(failure("forbidden", DISABLED_BUTTON));
    const button = submitButtonOf(form);
    this.beginSubmitting();
    return button ? button.click() : unshadowed(form).requestSubmit();
  }

  #handToPerson() {
    this.#waitForPerson();
    const button = submitButtonOf(this.#form);
    // With the focus on the button, the person's next space would send the form unread.
    if (mayBeTyping()) button?.scrollIntoView({ block: "nearest" });
    else button?.focus();
    if (this.#signal?.aborted) this.withdraw();
  }

  #waitForPerson() {
    const name = toolNameOf(this.#form);
    this.#enter("waiting");
    this.#changes = new MutationObserver(() => (formNamed(name) === this.#form ? this.#restoreChoices() : this.withdraw()));
    this.#changes.observe(document, { attributeFilter: ["toolname", "tooldescription"], childList: true, subtree: true });
    withdrawIfLeaving();
  }

  /** A script that loads a select's options after the filling takes the agent's choice away with the old ones. */
  #restoreChoices() {
    if (this.personActed || !this.#filling?.restoreChoices()) return;
    this.#enter("filling");
    this.#finishFilling(this.#filling);
  }

  #stopWaitingForPage() {
    const faults = this.#handover?.refusals();
    if (!faults?.size) this.leaveToPage(this.#handover?.verdict() ?? notSeenSent());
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
    if (isPost) this.#heldBack = snapshotOf(form);
    else if (this.#filling) request.kept = keptFieldsOf(form, this.#filling.given);

    const { reply, landing } = await send(form, request, this.#signal);
    const isUnedited = this.#heldBack === snapshotOf(form);
    if (calls.get(form) === this) {
      // After a POST that worked, what the server renders in the form is its own data and no echo.
      const echoes = !isPost || reply.status === "invalid_input";
      expectEchoAt(form, echoes ? [location.href, request.url, landing ?? request.url] : []);
      // The person may have to send the same values again.
      if (!isInDoubt(form)) removeUnreadableLeftovers(form);
    }
    // Until the next page comes, a second click must not post again what is left of the same values.
    if (!landing) this.#heldBack = undefined;
    else if (isUnedited) this.#heldBack = snapshotOf(form);
    return reply;
  }

  /**
   * Give up on the input, once the page has had time to bring back the options that it had.
   * @param {Reply} answer
   */
  async #refuse(answer) {
    const putBack = this.#filling?.undo();
    this.#filling = undefined;
    if (putBack) await tryUntil(putBack, MILLISECONDS_TO_SETTLE);
    this.#giveUp(answer);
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
    if (stage === "submitting") this.#run.stale = false;
    clearTimeout(this.#timer);
    this.#handover?.stop();
    this.#changes?.disconnect();
    this.stage = stage;
    this.#stageEnd.resolve();
    this.#stageEnd = Promise.withResolvers();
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
