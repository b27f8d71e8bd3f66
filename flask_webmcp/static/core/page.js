// Changes the page as the `_page` key of a reply asks, so that the person sees what the agent did.

import { safeDocument } from "./dom.js";
import { showFragment } from "./fragments.js";
import { pushAddress } from "./history.js";
import { goTo, leaveWhenFree, reload } from "./navigation.js";
import { hasUnsavedTyping } from "./typing.js";
import { noteReloadForUser } from "./user.js";

/**
 * Show a result. The page changes in place at once, and leaves only after the agent is answered.
 * @param {PageOrders} page
 */
export function movePage({ show = [], url, navigate, leave, follow }) {
  for (const [selector, html] of show) showFragment(selector, html);
  const address = url && sameOriginUrl(url);
  if (address) pushAddress(address);

  if (follow) followView(follow);
  const destination = navigate && sameOriginUrl(navigate);
  if (destination) leaveWhenFree(() => location.assign(destination));
  else if (leave) leaveWhenFree(leave);
}

/** Reload the page after the agent is answered, because it shows a user who is no longer signed in. */
export function reloadForUser() {
  leaveWhenFree(() => {
    noteReloadForUser();
    reload();
  });
}

/**
 * Show the person what they would have seen had they used the view, unless that would lose their typing.
 * @param {Move} follow
 */
function followView({ show = [], url, cookie, reload: reloads }) {
  for (const [selector, html] of show) showFragment(selector, html, hasUnsavedTyping);
  const destination = url ? sameOriginUrl(url) : null;
  if (!(destination || reloads) || hasUnsavedTyping()) return;
  leaveWhenFree(() => {
    // The person may have begun to type while the page waited for other calls.
    if (hasUnsavedTyping()) return;
    if (destination) goTo(destination, cookie);
    else reload();
  });
}

/** @param {string} target */
function sameOriginUrl(target) {
  const url = URL.parse(target, safeDocument.baseURI);
  if (url?.origin === location.origin) return url;
  console.error(`WebMCP could not show ${target}: another origin.`);
  return null;
}
