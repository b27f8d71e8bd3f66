// Sends a form's request, and arranges what the person sees next: the page that follows, or a notice.

import { deliver, goTo, isSuccess, safeDocument } from "../runtime.js";
import { removeNotice, showNotice } from "./feedback.js";
import { headerFor } from "./request.js";

/** The values of `target` that mean this page. */
const THIS_PAGE = window === top ? ["", "_parent", "_self", "_top"] : ["", "_self"];

/** @type {WeakSet<HTMLFormElement>} */
const formsInDoubt = new WeakSet();

/**
 * Return whether the form's last POST may have run without its reply arriving.
 * @param {HTMLFormElement} form
 */
export const isInDoubt = (form) => formsInDoubt.has(form);

/**
 * @param {HTMLFormElement} form
 * @param {Json} request From `requestFor`.
 * @param {AbortSignal} [signal]
 * @returns {Promise<{reply: Reply, landing?: string}>} The envelope, and the URL that the person goes to.
 */
export async function send(form, request, signal) {
  const { tool, identity, url, method, body } = request;
  removeNotice(form);
  const headers = { Accept: "text/html,*/*;q=0.8", "X-WebMCP-Form": await headerFor(request) };
  // The server answers the app's own redirects with envelopes. One that arrives here is the router's.
  const reply = await deliver(tool, { identity }, { url, method, body, headers, redirect: "follow", is_real: true }, signal);

  const { land, ...page } = reply._page ?? {};
  const landing = land?.url && URL.parse(land.url, location.href);
  if (page.settled || isSuccess(reply)) formsInDoubt.delete(form);
  else if (reply.status === "unknown_outcome") formsInDoubt.add(form);

  if (landing && landing.protocol.startsWith("http")) {
    landing.hash ||= new URL(url).hash;
    const target = THIS_PAGE.includes(request.target?.toLowerCase() ?? "") ? null : request.target;
    const exit = { url: target ? undefined : landing, leave: () => goToLanding(landing, land?.cookie, target) };
    return { reply: { ...reply, _page: { ...page, exit } }, landing: landing.href };
  }
  const pageShowsIt = page.show?.length || page.navigate || page.reload;
  if (!isSuccess(reply) && reply.status !== "cancelled" && !pageShowsIt) {
    showNotice(form, isInDoubt(form) || reply.status === "unknown_outcome" ? "formUnanswered" : "formFailed");
  }
  return { reply: { ...reply, _page: page } };
}

/**
 * @param {URL} url
 * @param {string | undefined} cookie Makes the server answer with the page that the POST rendered.
 * @param {string | null} target The window that the form names, if that is another.
 */
function goToLanding(url, cookie, target) {
  if (cookie) safeDocument.cookie = `${cookie}; path=/; max-age=60; samesite=strict`;
  // If the browser blocks the new window, the page is shown in this one.
  if (target && open(url, target)) return;
  // Assigning this page's address with a fragment would only scroll, and `goTo` reloads instead. That is
  // avoided otherwise, because a reload keeps the scroll position, which a form's reply does not.
  if (url.hash) goTo(url);
  else location.assign(url);
}
