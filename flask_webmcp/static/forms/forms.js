// Gives the caller of an annotated form an envelope. Where the browser has no form tools, this
// also fills the form in.

import { faultsOf, fieldsOf, inputOf, textsFor } from "./fields.js";
import { adopt, fillIn, forgetUnseen, keep, settle, undo } from "./leftovers.js";
import { cancelled, failure, track } from "../runtime.js";
import { leaving, requestFor, submit, toolOf } from "./submission.js";

/** @typedef {Record<string, any>} Json */
/** @typedef {(start: (run: Json) => Json) => void} Answer */
/**
 * @typedef {object} Call
 * @property {HTMLFormElement} form
 * @property {Map<string, string[]>} originals The fields that the agent gave, as they were before.
 * @property {AbortController} control
 * @property {Answer} [answer] Only where we were called, and not the browser's own form tool.
 * @property {Map<string, string>} [faults] What it is about to be refused for.
 * @property {boolean} [submitted]
 * @property {string} [posted] The input of its POST.
 * @property {Promise<Json>} [result]
 */

/** The call that each form is filled in for. @type {Map<HTMLFormElement, Call>} */
const calls = new Map();

const styles = new CSSStyleSheet();
styles.replaceSync(`
  :where(form[data-webmcp-filled]) { outline: 3px dashed Highlight; outline-offset: 4px; }
`);

/** Whether the browser makes tools of forms by itself. */
export const isNative = "agentInvoked" in SubmitEvent.prototype;

/** @type {(name: string) => HTMLFormElement | undefined} */
const formNamed = (name) =>
  [...document.forms].find((form) => form.getAttribute("toolname") === name);

/** @type {(form: HTMLFormElement) => boolean} */
const submitsItself = (form) => form.hasAttribute("toolautosubmit");

/** As on the server, only our own wording is lowered. @type {(text: string) => string} */
const asClause = (text) => text.replace(/^Give /, "give ");

/** @type {(faults: Map<string, string>) => Json} */
const invalid = (faults) => ({
  ...failure("invalid_input", [...faults].map(([name, text]) => `${name}: ${asClause(text)}`).join(" ")),
  fields: Object.fromEntries(faults),
});

/**
 * Fill a form in and submit it, or wait for the person to.
 * @param {Json} tool
 * @param {Json} input
 * @param {AbortSignal | undefined} signal
 * @param {Json} run The runtime's record of the call.
 * @returns {Promise<Json> | Json}
 */
export function call({ name }, input, signal, run) {
  const form = formNamed(name);
  if (!form) return failure("not_found", "That form has left the page. List the tools again.");
  if (signal?.aborted) return cancelled();
  const [values, faults] = readInput(fieldsOf(form), input);
  if (faults.size) return invalid(faults);

  withdraw(form);
  const call = begin(form, fillIn(form, values));
  return new Promise((resolve) => {
    call.answer = (start) => {
      // Until now, edits were the agent's own or part of the person's review.
      run.stale = false;
      resolve(start(run));
    };
    signal?.addEventListener("abort", () => {
      call.control.abort();
      if (calls.get(form) === call) withdraw(form);
    });
    const faults = faultsOf(form, values.keys(), submitsItself(form));
    if (faults.size) refuse(call, faults, call.answer);
    else if (submitsItself(form)) form.requestSubmit(submitButton(form));
    else awaitPerson(form);
  });
}

/**
 * Answer a submission that came before this module did.
 * @param {SubmitEvent} event
 * @returns {Promise<Json>}
 */
export function catchUp({ target: form, submitter }) {
  const call = calls.get(form) ?? begin(form, adopt(form, true));
  const answer = (start) => tracked(call, start);
  const faults = faultsOf(form, call.originals.keys(), true);
  const request = requestFor(form, submitter);
  if (faults.size) refuse(call, faults, answer);
  else if (request) send(call, request, answer);
  else answer(() => (withdraw(form), failure("unavailable", "The page was not ready. Try again.", true)));
  return call.result;
}

/**
 * @param {Map<string, any[]>} fields
 * @param {Json} input
 * @returns {[Map<string, string[]>, Map<string, string>]} The values and the faults.
 */
function readInput(fields, input) {
  const [values, faults] = [new Map(), new Map()];
  const unknown = `There is no such parameter. The parameters are ${[...fields.keys()].join(", ")}.`;
  for (const [name, value] of Object.entries(input ?? {})) {
    if (value === null && fields.has(name)) continue;
    const texts = fields.has(name) ? textsFor(fields.get(name), value) : unknown;
    (typeof texts === "string" ? faults : values).set(name, texts);
  }
  return [values, faults];
}

/** @type {(form: HTMLFormElement, originals: Map<string, string[]>) => Call} */
function begin(form, originals) {
  // The browser replaces a waiting call without a word, and leaves its values where they are.
  const replaced = waitingIn(form);
  replaced?.answer?.(cancelled);
  originals = new Map([...originals, ...(replaced?.originals ?? [])]);
  calls.set(form, { form, originals, control: new AbortController() });
  return calls.get(form);
}

/** @type {(form: HTMLFormElement) => Call | undefined} */
const waitingIn = (form) => (calls.get(form)?.submitted ? undefined : calls.get(form));

/** @param {Call} call */
function end(call) {
  if (calls.get(call.form) !== call) return;
  calls.delete(call.form);
  call.form.removeAttribute("data-webmcp-filled");
}

/** End a form's call, if it still waits. @param {HTMLFormElement} form */
function withdraw(form) {
  const call = waitingIn(form);
  if (!call) return;
  end(call);
  undo(form, call.originals);
  call.answer?.(cancelled);
}

/** @type {(call: Call, faults: Map<string, string>, answer: Answer) => void} */
function refuse(call, faults, answer) {
  answer(() => invalid(faults));
  end(call);
  undo(call.form, call.originals);
}

/** @type {(call: Call, start: (run: Json) => Json) => Promise<Json>} */
const tracked = (call, start) =>
  (call.result = track(toolOf(call.form), inputOf(call.form), start, call.control.signal));

/** @type {(form: HTMLFormElement) => HTMLElement | undefined} */
const submitButton = (form) => [...form.elements].find(({ type }) => type === "submit");

/** @param {HTMLFormElement} form */
function awaitPerson(form) {
  if (!document.adoptedStyleSheets.includes(styles)) document.adoptedStyleSheets.push(styles);
  form.setAttribute("data-webmcp-filled", "");
  submitButton(form)?.focus();
}

/** The browser has filled a form in. @type {(form?: HTMLFormElement, unobserved?: boolean) => void} */
function activated(form, unobserved = false) {
  if (!form || (submitsItself(form) && calls.has(form))) return;
  const call = begin(form, adopt(form, unobserved));
  // If no submit event follows, the browser has refused the values.
  if (submitsItself(form)) return void setTimeout(() => waitingIn(form) === call && withdraw(form));

  const faults = faultsOf(form, call.originals.keys(), false);
  if (!faults.size) return awaitPerson(form);
  // A submit event is the only way to answer. `intercept` stops it before the page hears of it.
  const skipsValidation = form.hasAttribute("novalidate");
  call.faults = faults;
  form.toggleAttribute("novalidate", true);
  form.requestSubmit(submitButton(form));
  form.toggleAttribute("novalidate", skipsValidation);
}

/** Sees a submission before the page's handlers do, and again after them. @param {SubmitEvent} event */
function intercept(event) {
  const form = event.target;
  const respondWith = event.respondWith?.bind(event);
  const stop = () => (event.preventDefault(), event.stopImmediatePropagation());
  const posting = calls.get(form)?.posted;
  if (posting && posting === JSON.stringify(inputOf(form))) {
    // The second half of a double click.
    stop();
    return event.agentInvoked && respondWith(calls.get(form).result);
  }
  const isOurs = event.agentInvoked || waitingIn(form)?.answer || waitingIn(form)?.faults;
  if (!isOurs) return leaving.has(form) && stop();

  const call = waitingIn(form) ?? begin(form, adopt(form, false));
  const answer = call.answer ?? ((start) => respondWith(tracked(call, start)));
  const given = call.originals.keys();
  const faults = call.faults ?? (submitsItself(form) ? faultsOf(form, given, true) : new Map());
  if (faults.size) return stop(), refuse(call, faults, answer);

  let pagesAnswer;
  if (call.answer) Object.defineProperty(event, "agentInvoked", { value: true });
  event.respondWith = (value) => {
    if (!call.answer) respondWith(value);
    pagesAnswer = Promise.resolve(value);
  };
  afterHandlers(event, (inTime) => {
    const request = requestFor(form, event.submitter);
    if (request && inTime && !event.defaultPrevented) {
      event.preventDefault();
      return send(call, request, answer);
    }
    end(call);
    keep(form, call.originals, request?.method === "GET" ? [request.url] : null);
    if (pagesAnswer) call.answer?.(() => pagesAnswer.then(asEnvelope, pageFailed));
    else if (call.answer || (inTime && event.defaultPrevented)) answer(leftToPage);
    Promise.allSettled([pagesAnswer, call.result]).then(() => settleSoon(form));
  });
}

/** @type {(value: any) => Json} */
const asEnvelope = (value) => (value?.constructor === Object ? value : { status: "ok", data: value });
const pageFailed = () => failure("unknown_outcome", "The page's script failed. Check the page.");
const leftToPage = () => ({ status: "submitted", location: location.pathname + location.search });

/** @type {(call: Call, request: Json, answer: Answer) => void} */
function send(call, request, answer) {
  const { form, originals, control } = call;
  form.removeAttribute("data-webmcp-filled");
  call.submitted = true;
  if (request.method === "POST") call.posted = JSON.stringify(inputOf(form));
  answer(async (run) => {
    const { landing, ...reply } = await submit(form, request, control.signal);
    // After a POST that worked, what the server writes into the form is its own data.
    const echoes = request.method === "GET" || reply.status === "invalid_input";
    keep(form, originals, echoes ? [request.url, landing] : null);
    forgetUnseen(form);
    end(call);
    run.done = () => settleSoon(form);
    return reply;
  });
}

/** @type {(form: HTMLFormElement) => void} */
const settleSoon = (form) => setTimeout(() => calls.has(form) || settle(form));

/**
 * Run once, after the last of the page's handlers that an event reaches.
 * @param {Event} event
 * @param {(inTime: boolean) => void} then It is late after `stopImmediatePropagation`.
 */
function afterHandlers(event, then) {
  const control = new AbortController();
  const finish = (inTime) => control.signal.aborted || (control.abort(), then(inTime));
  for (const node of event.composedPath()) {
    const last = (seen) => seen === event && (event.cancelBubble || node === window) && finish(true);
    node.addEventListener(event.type, last, { signal: control.signal });
  }
  setTimeout(finish, 0, false);
}

addEventListener("submit", intercept, true);
addEventListener("reset", ({ target }) => withdraw(target), true);
// Chromium sends these to the model context, and MCP-B's polyfill to the window.
for (const target of [document.modelContext ?? navigator.modelContext, window]) {
  target?.addEventListener?.("toolactivated", ({ toolName }) => isNative && activated(formNamed(toolName)));
  target?.addEventListener?.("toolcancel", ({ toolName }) => {
    calls.get(formNamed(toolName))?.control.abort();
    withdraw(formNamed(toolName));
  });
}
new MutationObserver(() => {
  for (const form of calls.keys()) if (!form.isConnected) withdraw(form);
}).observe(document, { childList: true, subtree: true });
for (const form of document.querySelectorAll("form[toolname]:is(:tool-form-active)")) {
  if (!submitsItself(form)) activated(form, true);
}
