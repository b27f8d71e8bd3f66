// Notices every attempt to submit a form, and puts it to the form's call.
//
// A form that no agent has filled in has no call, and is left alone.

import { isPanel } from "../common/focus.js";
import { failure, safeDocument, track, unshadowed } from "../runtime.js";
import { hasAutosubmit } from "./form.js";
import { FormCall, latestCall, notePersonActed, withdrawIfLeaving } from "./form-call.js";
import { inputOf, toolOf } from "./request.js";
import { isInDoubt } from "./sending.js";

/**
 * @param {HTMLFormElement} form
 * @returns {FormCall | "block" | "ignore"} The call that takes the submission, or what to do with it.
 */
function takeSubmission(form) {
  const call = latestCall(form);
  const verdict = call?.judgeSubmission() ?? "ignore";
  if (verdict === "ignore" && isInDoubt(form)) return beginResend(form);
  if (!call || verdict !== "take") return verdict === "block" ? verdict : "ignore";
  call.beginSubmitting();
  return call;
}

/**
 * Make a call of the person's own submission. The reply to the last one was lost, so it needs that one's id.
 * @param {HTMLFormElement} form
 */
function beginResend(form) {
  track(toolOf(form, null), inputOf(form), async (run) => {
    const call = new FormCall(form, run);
    call.beginSubmitting();
    // The id is not released, because the agent has still not heard the outcome and may try again.
    return { ...(await call.answer), _onHeard: undefined };
  });
  return /** @type {FormCall} */ (latestCall(form));
}

/**
 * This runs before the page's own handlers.
 * @param {SubmitEvent} event
 */
function onSubmit(event) {
  if (!(event.target instanceof HTMLFormElement)) return;
  // In the instant before we reclaim a name, a call may reach Chromium's own tool, which would answer `null`.
  const isChromiumsCall = event.agentInvoked && hasAutosubmit(event.target);
  const call = isChromiumsCall ? "block" : takeSubmission(event.target);
  if (call === "ignore") return;
  if (call === "block") {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (isChromiumsCall) event.respondWith?.(failure("unavailable", "The form was changing, so nothing was sent. Call again.", true));
    return;
  }

  // The page's handlers get the two members that they would get from Chromium's own form tool.
  const respondWith = (/** @type {unknown} */ answer) => {
    if (!event.defaultPrevented || event.eventPhase === Event.NONE) {
      throw new DOMException("Call respondWith() in the submit handler, after preventDefault().", "InvalidStateError");
    }
    call.leaveToPage(asEnvelope(answer));
  };
  Object.defineProperties(event, { agentInvoked: { value: true }, respondWith: { value: respondWith } });
  afterHandlers(event, () => {
    // An event that a script made up submits nothing.
    if (event.isTrusted && !event.defaultPrevented && call.submit(event.submitter)) event.preventDefault();
  });
}

/**
 * @param {unknown} answer A value or a promise, from the page's handler.
 * @returns {Promise<Reply>}
 */
async function asEnvelope(answer) {
  try {
    const value = await answer;
    const isPlainObject = value instanceof Object && Object.getPrototypeOf(value) === Object.prototype;
    // This throws for what JSON cannot hold, of which a browser would tell the agent nothing.
    return JSON.parse(JSON.stringify(isPlainObject ? value : { status: "ok", data: value }));
  } catch (error) {
    console.error(error);
    return failure("unknown_outcome", "The page's script failed. Check the page.");
  }
}

/**
 * Run a function after the last handler that an event reaches, while its default can still be prevented.
 * If a handler calls `stopImmediatePropagation`, the function does not run.
 * @param {Event} event
 * @param {() => void} action
 */
function afterHandlers(event, action) {
  const listening = new AbortController();
  for (const target of event.composedPath()) {
    /** @param {Event} seen */
    const listener = (seen) => {
      if (seen === event && (event.cancelBubble || target === window)) action();
    };
    EventTarget.prototype.addEventListener.call(target, event.type, listener, { signal: listening.signal });
  }
  setTimeout(() => listening.abort());
}

/** `form.submit()` sends no event, so the method itself is wrapped. Captchas and `onchange` handlers use it. */
function wrapSubmitMethod() {
  const original = HTMLFormElement.prototype.submit;
  HTMLFormElement.prototype.submit = function submit() {
    const call = takeSubmission(this);
    if (call === "ignore" || (call !== "block" && !call.submit(null))) original.call(this);
  };
}

/** @param {Event} event */
function onReset(event) {
  const call = event.target instanceof HTMLFormElement ? latestCall(event.target) : undefined;
  if (call) afterHandlers(event, () => event.defaultPrevented || call.withdraw());
}

/** @param {Event} event */
function onClick({ isTrusted, target }) {
  const pressed = isTrusted && target instanceof Element ? unshadowed(target).closest("button, input") : null;
  const button = /** @type {import("./form.js").Button | null} */ (pressed);
  if (button?.form && ["submit", "image"].includes(button.type)) latestCall(button.form)?.notePress(button);
}

export function watchSubmissions() {
  wrapSubmitMethod();
  addEventListener("submit", onSubmit, true);
  addEventListener("reset", onReset, true);
  addEventListener("click", onClick, true);
  safeDocument.addEventListener("webmcp:result", withdrawIfLeaving);
  for (const type of ["click", "keydown", "pointerdown"]) {
    addEventListener(type, (event) => event.isTrusted && !isPanel(event.target) && notePersonActed(), true);
  }
}
