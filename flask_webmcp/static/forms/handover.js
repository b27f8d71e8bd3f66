// Finds out what became of a submission that the page's script stopped.
//
// The script may send the form by itself, as htmx and Turbo do, or it may have refused the values. Only
// a request shows that something was sent.

import { failure, safeDocument, unshadowed } from "../runtime.js";
import { faultsOf } from "./constraints.js";
import { controlsOf, snapshotOf } from "./fields.js";
import { settingOf, submitButtonsOf } from "./form.js";

const NO_RESULT = "The page took the form over, and reported no result. Check the page.";
const NOTHING_SEEN =
  "The page's script stopped the submission, and was not seen to send it. It may have refused the values," +
  " or dealt with them in a way of its own. Check the page.";

/** The attributes that say where htmx sends a form. */
const HTMX_TARGETS = ["get", "post", "put", "patch", "delete"].flatMap((verb) => [`hx-${verb}`, `data-hx-${verb}`]);

/** Return the answer for a form that the page or the browser has sent. */
export const sentByPage = () => ({ status: "submitted", message: NO_RESULT });

/** Return the answer for a submission of which nothing more is known. */
export const notSeenSent = () => failure("unknown_outcome", NOTHING_SEEN);

export class Handover {
  #form;
  #submitted;
  #began = performance.now();
  #listening = new AbortController();
  #requests;
  /** Whether the script has taken the form's data. */
  #hasRead = false;
  /** Its last request since then, to an address that the form does not name. @type {PerformanceResourceTiming | undefined} */
  #otherRequest;
  /** Whether the script has asked the browser to check the form, and was told of a fault. */
  #hasFoundFault = false;

  /**
   * @param {HTMLFormElement} form
   * @param {(answer: Reply) => void} onSent
   */
  constructor(form, onSent) {
    this.#form = form;
    this.#submitted = snapshotOf(form);
    const targets = targetsOf(form);
    const options = { capture: true, signal: this.#listening.signal };
    addEventListener("formdata", ({ target }) => (this.#hasRead ||= target === form), options);
    addEventListener("invalid", ({ target }) => (this.#hasFoundFault ||= controlsOf(form).some((control) => control === target)), options);
    addEventListener("beforeunload", () => onSent(sentByPage()), options);
    this.#requests = new PerformanceObserver((list) => {
      const requests = /** @type {PerformanceResourceTiming[]} */ (list.getEntries()).filter((each) => this.#isScripts(each));
      const sending = requests.find(({ name }) => targets.some((url) => name.split(/[?#]/)[0] === url.origin + url.pathname));
      if (sending) onSent(answerFor(sending));
      else if (this.#hasRead) this.#otherRequest = requests.findLast(({ name }) => isOwnOrigin(name)) ?? this.#otherRequest;
    });
    this.#requests.observe({ type: "resource" });
  }

  stop() {
    this.#listening.abort();
    this.#requests.disconnect();
  }

  /** Return a message for each field that the page's own validation has refused. */
  refusals() {
    const controls = controlsOf(this.#form);
    const hasRefused = this.#hasFoundFault || controls.some((control) => control.validity?.customError);
    // A script that has sent the form may empty it, and the faults are then not those of the input.
    return faultsOf(hasRefused && snapshotOf(this.#form) === this.#submitted ? controls : []);
  }

  /**
   * Return the answer once the script's time is up. A request to another address counts only now, as it
   * may have been a check, after which the script refuses the values or submits the form.
   */
  verdict() {
    return this.#otherRequest ? answerFor(this.#otherRequest) : notSeenSent();
  }

  /** @param {PerformanceResourceTiming} request */
  #isScripts({ name, initiatorType, startTime }) {
    return ["fetch", "xmlhttprequest"].includes(initiatorType) && startTime >= this.#began && !/[/?&]_webmcp[/=]/.test(name);
  }
}

/** @param {string} url */
const isOwnOrigin = (url) => new URL(url).origin === location.origin;

/**
 * Return the addresses to which a form's markup says that it goes.
 * @param {HTMLFormElement} form
 */
function targetsOf(form) {
  const buttons = submitButtonsOf(form);
  const actions = [null, ...buttons].map((button) => settingOf(form, button, "action"));
  const byHtmx = [unshadowed(form), ...buttons].flatMap((element) => HTMX_TARGETS.map((name) => element.getAttribute(name)));
  const named = [...actions, ...byHtmx.filter((url) => url !== null)];
  return named.map((url) => URL.parse(url || location.href, safeDocument.baseURI)).filter((url) => url !== null);
}

/**
 * @param {PerformanceResourceTiming} request
 * @returns {Reply}
 */
function answerFor({ name, responseStatus }) {
  // Another origin's status is hidden, and reads as 0 too.
  const isLost = responseStatus === 0 && isOwnOrigin(name);
  if (!isLost && !(responseStatus >= 400)) return sentByPage();
  const error = `The page's script sent the form, and got ${isLost ? "no reply" : `HTTP ${responseStatus}`}. Check the page.`;
  // Turbo has apps refuse a form with this code.
  return failure(responseStatus === 422 ? "invalid_input" : "unknown_outcome", error);
}
