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
 * Learn who is signed in whenever this tab is looked at again, as that may have changed in another.
 * @param {() => boolean} mayCareWhenSignedOut
 */
export function checkUserOnReturn(mayCareWhenSignedOut = () => false) {
  safeDocument.addEventListener("visibilitychange", () => {
    if (!safeDocument.hidden && (pageOwner() || mayCareWhenSignedOut())) window.flaskWebMCP.refresh();
  });
}
