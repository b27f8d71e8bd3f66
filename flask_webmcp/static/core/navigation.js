// Leaves or reloads the page, but not before every running call has been answered.

import { safeDocument } from "./dom.js";
import { abandonRequestsBefore } from "./http.js";

/** How long a request may keep the page from leaving. Its call is then answered as if the reply were lost. */
const MILLISECONDS_FOR_A_REQUEST = 5000;
/** How long an answer is given to travel from the page to the agent. */
const MILLISECONDS_FOR_AN_ANSWER = 100;
const MILLISECONDS_BETWEEN_CHECKS = 25;

/** @type {Set<() => boolean>} */
const holds = new Set();
let lastReleased = 0;
/** @type {{leave: () => void, since: number, timer: number} | null} */
let departure = null;

/** Return whether a result has asked to leave the page, and the page is still waiting to do so. */
export const isLeaving = () => departure !== null;

/**
 * Keep the page from leaving.
 * @param {() => boolean} [applies] Says whether the hold counts at the moment.
 * @returns {() => void} Releases the hold.
 */
export function holdPage(applies = () => true) {
  holds.add(applies);
  return () => {
    if (holds.delete(applies)) lastReleased = performance.now();
  };
}

/**
 * Run a function that leaves the page, once nothing holds it. The last such function wins.
 * @param {() => void} leave
 */
export function leaveWhenFree(leave) {
  if (departure) departure.leave = leave;
  else departure = { leave, since: performance.now(), timer: setInterval(leaveIfFree, MILLISECONDS_BETWEEN_CHECKS) };
}

function leaveIfFree() {
  if (!departure) return;
  const { leave, since, timer } = departure;
  const now = performance.now();
  if (now - since > MILLISECONDS_FOR_A_REQUEST) abandonRequestsBefore(now - MILLISECONDS_FOR_A_REQUEST);
  if ([...holds].some((applies) => applies()) || now - lastReleased < MILLISECONDS_FOR_AN_ANSWER) return;
  clearInterval(timer);
  departure = null;
  leave();
}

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
  if (url.href.split("#")[0] !== location.href.split("#")[0]) return location.assign(url);
  if (url.hash) location.hash = url.hash;
  reload();
}
