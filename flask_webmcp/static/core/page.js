// Changes the page as the `_page` key of a reply asks, so that the person sees what the agent did.

import { safeDocument } from "./dom.js";
import { showFragment } from "./fragments.js";
import { pushAddress } from "./history.js";
import { load } from "./lazy.js";
import { isThisDocument, leaveWhenFree, reload } from "./navigation.js";
import { noteReloadForUser } from "./user.js";

/**
 * Show a result. The page changes in place at once, and leaves only after the agent is answered.
 * @param {PageOrders} page
 */
export async function movePage({ show = [], url, navigate, exit, follow }) {
  for (const [selector, html] of show) showFragment(selector, html);
  const address = url && sameOriginUrl(url);
  if (address) pushAddress(address);

  if (follow) (await load("views"))?.followView(follow);
  const destination = navigate && sameOriginUrl(navigate);
  if (destination && destination.hash && isThisDocument(destination)) location.assign(destination);
  else if (destination) leaveWhenFree({ url: destination, leave: () => location.assign(destination) });
  else if (exit) leaveWhenFree(exit);
}

/** Reload the page after the agent is answered, because it shows a user who is no longer signed in. */
export function reloadForUser() {
  const leave = () => {
    noteReloadForUser();
    reload();
  };
  leaveWhenFree({ url: location, leave });
}

/** @param {string} target */
export function sameOriginUrl(target) {
  const url = URL.parse(target, safeDocument.baseURI);
  if (url?.origin === location.origin) return url;
  console.error(`WebMCP could not show ${target}: another origin.`);
  return null;
}
