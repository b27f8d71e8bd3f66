// Leaves or reloads the page, but not before every running call has been answered.

import { delayListing, safeDocument } from "./dom.js";
import { withMessage } from "./envelopes.js";
import { abandonRequestsBefore } from "./http.js";

/** How long a request may keep the page from leaving. Its call is then answered as if the reply were lost. */
const MILLISECONDS_FOR_A_REQUEST = 5000;
/** How long an answer is given to reach its caller. */
const MILLISECONDS_FOR_AN_ANSWER = 100;
/** A browser's agent may call again at once, and gets nothing from a page that is being replaced. */
const MILLISECONDS_FOR_THE_NEXT_CALL = 1300;
/** How long the next page is expected. A download or a 204 leaves this one in place, and nothing says so. */
const MILLISECONDS_FOR_THE_NEXT_PAGE = 5000;
const MILLISECONDS_BETWEEN_CHECKS = 25;

/**
 * @typedef {object} Exit
 * @property {URL | Location} [url] Where it leads. It has none if it opens another window.
 * @property {() => unknown} leave Returns false if the page stays after all.
 */

/** @type {Set<() => boolean>} */
const holds = new Set();
/** When the page may leave, and its path when it was last released. */
const released = { freeAt: 0, path: "" };
/** @type {{exit: Exit, since: number, timer: number, hasBegun: boolean, end: () => void} | null} */
let departure = null;

/** Return whether a result has asked to leave the page. */
export const isLeaving = () => departure !== null;

/** Return whether the browser is already loading the next page. */
export const hasBegunToLeave = () => Boolean(departure?.hasBegun);

/**
 * Return an answer that also says where the page is going, if it is leaving.
 * @param {Reply} answer
 * @returns {Reply}
 */
export function withDestination(answer) {
  const url = departure?.exit.url;
  if (!url) return answer;
  const navigating = url.origin === location.origin ? url.pathname + url.search + url.hash : url.href;
  return withMessage({ ...answer, navigating }, "Another page is about to load. Wait two seconds, then list the tools again.");
}

/**
 * Keep the page from leaving.
 * @param {() => boolean} [applies] Says whether the hold counts at the moment.
 * @returns {(mayCallAgain?: boolean) => void} Releases the hold.
 */
export function holdPage(applies = () => true) {
  holds.add(applies);
  return (mayCallAgain) => {
    if (!holds.delete(applies)) return;
    const wait = mayCallAgain ? MILLISECONDS_FOR_THE_NEXT_CALL : MILLISECONDS_FOR_AN_ANSWER;
    released.freeAt = Math.max(released.freeAt, performance.now() + wait);
    released.path = location.pathname;
  };
}

/**
 * Leave the page once nothing holds it. The last exit wins.
 * @param {Exit} exit
 */
export function leaveWhenFree(exit) {
  if (hasBegunToLeave()) stay();
  if (departure) {
    departure.exit = exit;
    return;
  }
  /** @type {PromiseWithResolvers<void>} */
  const { promise: ended, resolve: end } = Promise.withResolvers();
  const timer = setInterval(leaveIfFree, MILLISECONDS_BETWEEN_CHECKS);
  departure = { exit, since: performance.now(), timer, hasBegun: false, end };
  delayListing(ended);
  // The person may go somewhere else first, and may come back to this very document.
  addEventListener("beforeunload", stay);
  addEventListener("pagehide", stay);
}

function leaveIfFree() {
  if (!departure) return;
  const { exit, since, timer } = departure;
  const now = performance.now();
  if (now - since > MILLISECONDS_FOR_A_REQUEST) abandonRequestsBefore(now - MILLISECONDS_FOR_A_REQUEST);
  if ([...holds].some((applies) => applies()) || now < released.freeAt) return;
  // With htmx or Turbo, the person goes somewhere else without unloading the page.
  if (location.pathname !== released.path) return stay();
  clearInterval(timer);
  removeEventListener("beforeunload", stay);
  Object.assign(departure, { hasBegun: true, timer: setTimeout(stay, MILLISECONDS_FOR_THE_NEXT_PAGE) });
  if (exit.leave() === false || !exit.url) stay();
}

/** End the departure, whatever has become of it. */
function stay() {
  removeEventListener("beforeunload", stay);
  clearInterval(departure?.timer);
  departure?.end();
  departure = null;
}

/** @param {URL} url */
export const isThisDocument = (url) => url.href.split("#")[0] === location.href.split("#")[0];

/** Load the page again with GET, even if it was the reply to a POST. */
export function reload() {
  // Replacing the history entry drops its form data, which a reload would otherwise post again.
  history.replaceState(history.state, "");
  location.reload();
}

/**
 * Load a URL as a new history entry, or reload the page if it is there already.
 * @param {URL} url
 * @param {string} [cookie] Makes the server answer with a page that it has kept for the person.
 */
export function goTo(url, cookie) {
  if (cookie) safeDocument.cookie = `${cookie}; path=/; max-age=60; samesite=strict`;
  if (!isThisDocument(url)) return location.assign(url);
  if (url.hash) location.hash = url.hash;
  reload();
}
