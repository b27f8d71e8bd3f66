// Finds out what became of a submission that the page's script stopped.
//
// The script may send the form by itself, as htmx and Turbo do, or it may have refused the values. Only
// a request shows that something was sent.

import { failure, safeDocument } from "../runtime.js";
import { faultsOf } from "./constraints.js";
import { controlsOf } from "./fields.js";
import { settingOf } from "./form.js";

const NO_RESULT = "The page took the form over, and reported no result. Check the page.";
const NOTHING_SEEN =
  "The page's script stopped the submission, and was not seen to send it. It may have refused the values," +
  " or dealt with them in a way of its own. Check the page.";

/** Return the answer for a form that the page or the browser has sent. */
export const sentByPage = () => ({ status: "submitted", message: NO_RESULT, location: location.pathname + location.search });

/** Return the answer for a submission of which nothing more is known. */
export const notSeenSent = () => failure("unknown_outcome", NOTHING_SEEN);

export class Handover {
  #form;
  #began = performance.now();
  #listening = new AbortController();
  #requests;
  /** Whether the script has taken the form's data, and whether it has made any request since. */
  #hasRead = false;
  #hasRequested = false;
  /** Whether the script has asked the browser to check the form, and was told of a fault. */
  #hasFoundFault = false;

  /**
   * @param {HTMLFormElement} form
   * @param {(answer: Reply) => void} onSent
   */
  constructor(form, onSent) {
    this.#form = form;
    const options = { capture: true, signal: this.#listening.signal };
    addEventListener("formdata", ({ target }) => (this.#hasRead ||= target === form), options);
    addEventListener("invalid", ({ target }) => (this.#hasFoundFault ||= controlsOf(form).some((control) => control === target)), options);
    addEventListener("beforeunload", () => onSent(sentByPage()), options);
    this.#requests = new PerformanceObserver((list) => {
      const requests = /** @type {PerformanceResourceTiming[]} */ (list.getEntries());
      const sending = requests.find((request) => this.#carriedTheForm(request));
      if (sending) onSent(answerFor(sending));
    });
    this.#requests.observe({ type: "resource" });
  }

  stop() {
    this.#listening.abort();
    this.#requests.disconnect();
  }

  /** Return a message for each field that the page's own validation has refused, if nothing was sent. */
  refusals() {
    const controls = controlsOf(this.#form);
    const hasRefused = this.#hasFoundFault || controls.some((control) => control.validity?.customError);
    return faultsOf(hasRefused && !this.#hasRequested ? controls : []);
  }

  /** @param {PerformanceResourceTiming} request */
  #carriedTheForm({ name, initiatorType, startTime }) {
    const url = new URL(name);
    const action = URL.parse(settingOf(this.#form, null, "action") || location.href, safeDocument.baseURI);
    const isScripts = ["fetch", "xmlhttprequest"].includes(initiatorType) && !/[/?&]_webmcp[/=]/.test(name);
    if (!isScripts || startTime < this.#began || ![location.origin, action?.origin].includes(url.origin)) return false;
    this.#hasRequested = true;
    return this.#hasRead || url.pathname === action?.pathname;
  }
}

/**
 * @param {PerformanceResourceTiming} request
 * @returns {Reply}
 */
function answerFor({ name, responseStatus }) {
  // Another origin's status is hidden, and reads as 0 too.
  const isLost = responseStatus === 0 && new URL(name).origin === location.origin;
  if (!isLost && !(responseStatus >= 400)) return sentByPage();
  const reply = isLost ? "no reply" : `HTTP ${responseStatus}`;
  return failure("unknown_outcome", `The page's script sent the form, and got ${reply}. Check the page.`);
}
