// Follows the person as they come back to a page.

import { safeDocument } from "../runtime.js";
import { pageOwner } from "./private.js";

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

/**
 * Learn who is signed in whenever that may have changed without a new page: in another tab, or in a
 * visit by htmx or Turbo that keeps the manifest in the head.
 * @param {() => boolean} mayCareWhenSignedOut
 */
export function keepCheckingUser(mayCareWhenSignedOut = () => false) {
  const check = () => {
    if (!safeDocument.hidden && (pageOwner() || mayCareWhenSignedOut())) window.flaskWebMCP.refresh();
  };
  safeDocument.addEventListener("visibilitychange", check);
  window.navigation?.addEventListener("currententrychange", check);
}
