// Keeps the inspector's state for as long as the tab is open, since many calls leave the page.

import { StoredValue } from "../runtime.js";

/** @param {string} name */
export function stored(name) {
  return new StoredValue(`webmcp:inspector:${name}`);
}

/**
 * Call `restore` now, and again whenever the page comes back from the back/forward cache. Other
 * pages may have changed the saved state in the meantime.
 * @param {() => void} restore
 */
export function onEachVisit(restore) {
  restore();
  addEventListener("pageshow", (event) => {
    if (event.persisted) restore();
  });
}
