// Finds out what became of a submission that the page's script stopped.
//
// The script may send the form by itself, as htmx and Turbo do, or it may have refused the values. Only
// a request to an address that the form names shows that it was sent. One to another may be a check.

import { failure, safeDocument, unshadowed } from "../runtime.js";
import { faultsOf } from "./constraints.js";
import { controlsOf, snapshotOf } from "./fields.js";
import { settingOf, submitButtonsOf } from "./form.js";

const NO_RESULT = "The page took the form over, and reported no result. Check the page.";
const NOTHING_SEEN =
  "The page's script stopped the submission, and was not seen to send it. It may have refused the values," +
  " sent them in a way of its own, or be waiting for a reply. Check the page before you call again.";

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
  /** The script's requests to this site's other addresses. @type {PerformanceResourceTiming[]} */
  #others = [];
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
    addEventListener("invalid", ({ target }) => (this.#hasFoundFault ||= controlsOf(form).some((control) => control === target)), options);
    addEventListener("beforeunload", () => onSent(sentByPage()), options);
    this.#requests = new PerformanceObserver((list) => {
      for (const request of /** @type {PerformanceResourceTiming[]} */ (list.getEntries())) {
        if (!this.#isScripts(request)) continue;
        const isSending = targets.some((url) => request.name.split(/[?#]/)[0] === url.origin + url.pathname);
        // After another request has failed, one that works may only be refreshing the page.
        if (isSending) return onSent(hasFailed(request) || !this.#others.some(hasFailed) ? answerFor(request) : this.verdict());
        if (isOwnOrigin(request.name)) this.#others.push(request);
      }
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

  /** Return the answer when no request is known to have sent the form, with what the others show. */
  verdict() {
    const request = this.#others.find(hasFailed) ?? this.#others.at(0);
    if (!request) return notSeenSent();
    return failure("unknown_outcome", `${NOTHING_SEEN} The script got ${replyTo(request)} from ${new URL(request.name).pathname}.`);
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
 * Another origin's status is hidden. It reads as 0, as a lost reply's does.
 * @param {PerformanceResourceTiming} request
 */
const hasFailed = ({ name, responseStatus }) => responseStatus >= 400 || (responseStatus === 0 && isOwnOrigin(name));

/** @param {PerformanceResourceTiming} request */
const replyTo = ({ responseStatus }) => (responseStatus ? `HTTP ${responseStatus}` : "no reply");

/**
 * @param {PerformanceResourceTiming} request The one that has sent the form.
 * @returns {Reply}
 */
function answerFor(request) {
  if (!hasFailed(request)) return sentByPage();
  const error = `The page's script sent the form, and got ${replyTo(request)}. Check the page.`;
  // Turbo has apps refuse a form with this code.
  return failure(request.responseStatus === 422 ? "invalid_input" : "unknown_outcome", error);
}
