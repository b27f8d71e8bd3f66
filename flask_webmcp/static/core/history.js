// Makes each address that a result gives a step in the history, and keeps Back and Forward true.
//
// A result changes the page in place, so nothing holds the content of the step before it. Turbo and
// htmx do not know of the change either, and would restore a snapshot from the wrong moment. Going
// back or forward to such an address therefore loads it from the server.

import { keepManifestsAtAddress } from "./manifests.js";
import { reload } from "./navigation.js";
import { StoredValue } from "./storage.js";

/** Browsers keep fewer history entries than this. */
const MAX_ADDRESSES = 200;

/** The addresses that a result has led to or from. They are stored, as the entries outlast a reload. */
const changedInPlace = new StoredValue("webmcp:addresses");

const currentAddress = () => location.pathname + location.search;
let shownAddress = currentAddress();

/** @param {URL} url */
export function pushAddress(url) {
  if (url.href === location.href) return;
  const left = currentAddress();
  if (!url.hash && url.pathname + url.search === left) return;
  history.pushState(history.state, "", url);
  shownAddress = currentAddress();
  changedInPlace.write([...(changedInPlace.read() ?? []), left, shownAddress].slice(-MAX_ADDRESSES));
  keepManifestsAtAddress();
}

export function watchHistory() {
  window.navigation?.addEventListener("currententrychange", (/** @type {Json} */ event) => {
    if (event.navigationType !== "traverse") shownAddress = currentAddress();
  });
  addEventListener("popstate", reloadIfChangedInPlace, true);
}

/** @param {PopStateEvent} event */
function reloadIfChangedInPlace(event) {
  // Following a link to a part of the same page sends this event too.
  if (currentAddress() === shownAddress) return;
  shownAddress = currentAddress();
  if (!changedInPlace.read()?.includes(shownAddress)) return;
  event.stopImmediatePropagation();
  reload();
}
