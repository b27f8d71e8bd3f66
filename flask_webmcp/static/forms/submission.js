// Sends an agent's form as the browser would have, marked so that the server answers with an
// envelope, and then takes the person to the page that they would have seen.

import { fieldsOf, inputOf, kindOf } from "./fields.js";
import { deliver } from "../runtime.js";

/** @typedef {Record<string, any>} Json */

const SECONDS_TO_LAND = 3;

/** Forms that were posted, while the page that follows is on its way. @type {WeakSet<HTMLFormElement>} */
export const leaving = new WeakSet();

/**
 * Attributes are used, since a field named "action" or "method" hides the form's property.
 * @type {(form: HTMLFormElement, submitter: HTMLElement | null, name: string) => string}
 */
const setting = (form, submitter, name) =>
  submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";

/** @type {(form: HTMLFormElement, submitter?: HTMLElement) => Json} */
export const toolOf = (form, submitter) => ({
  name: form.getAttribute("toolname"),
  effect: setting(form, submitter, "method").toLowerCase() === "post" ? "write" : "read_only",
});

/**
 * The request that a form makes, or null if only the browser can make it.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @returns {Json | null}
 */
export function requestFor(form, submitter) {
  const [method, encoding] = ["method", "enctype"].map((name) =>
    setting(form, submitter, name).toLowerCase(),
  );
  const url = new URL(setting(form, submitter, "action") || location.href, document.baseURI);
  if (url.origin !== location.origin || method === "dialog") return null;
  if (method === "post" && encoding === "text/plain") return null;

  const data = new FormData(form, submitter);
  const asSent = (value) => (value.name ?? value).replace(/\r\n?|\n/g, "\r\n");
  const pairs = new URLSearchParams([...data].map((pair) => pair.map(asSent)));
  const kinds = [...fieldsOf(form)].map(([, field]) => [field[0].name, kindOf(field)]);
  const tool = toolOf(form, submitter);
  const marker = JSON.stringify({ name: tool.name, fields: Object.fromEntries(kinds) });
  const request = {
    tool,
    target: setting(form, submitter, "target"),
    // The server turns the app's redirects into envelopes. One that gets here is the router's.
    redirect: "follow",
    headers: { Accept: "text/html,*/*;q=0.8", "X-WebMCP-Form": encodeURIComponent(marker) },
  };
  if (method !== "post") {
    url.search = pairs;
    return { ...request, url: url.href, method: "GET" };
  }
  const body = encoding === "multipart/form-data" ? data : pairs;
  return { ...request, url: url.href, method: "POST", body };
}

/**
 * @param {HTMLFormElement} form
 * @param {Json} request
 * @param {AbortSignal} signal
 * @returns {Promise<Json>} The envelope, with the URL that the person goes to as `landing`.
 */
export async function submit(form, request, signal) {
  const reply = await deliver(request.tool, inputOf(form), request, signal);
  const { url, cookie } = reply._page?.land ?? {};
  const landing = url && URL.parse(url, location.href);
  if (!landing?.protocol.startsWith("http")) return url ? { ...reply, _page: {} } : reply;

  landing.hash ||= new URL(request.url).hash;
  if (request.method === "POST") leaving.add(form);
  setTimeout(() => leaving.delete(form), SECONDS_TO_LAND * 1000);
  const land = () => {
    if (cookie) document.cookie = `${cookie}; path=/; max-age=60; samesite=strict`;
    if (request.target && open(landing, request.target) !== null) return;
    const onlyScrolls = landing.hash && landing.href.split("#")[0] === location.href.split("#")[0];
    location.assign(landing);
    if (onlyScrolls) location.reload();
  };
  return { ...reply, _page: { land }, landing: landing.href };
}
