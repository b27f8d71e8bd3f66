// Builds the request that the browser would make for a form, and the header that makes it a call.

import { safeDocument, toolNameOf } from "../runtime.js";
import { areEqual, fieldsOf, kindOf, read, readDefault, snapshotOf } from "./fields.js";
import { settingOf } from "./form.js";

/** Servers refuse a header of about 8,000 characters. declarative/_submission.py has the same limit. */
const MAX_HEADER_LENGTH = 6000;

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {Sender}
 */
export function toolOf(form, button) {
  const isPost = settingOf(form, button, "method")?.toLowerCase() === "post";
  return { name: toolNameOf(form), effect: isPost ? "write" : "read_only" };
}

/**
 * Return the form's present values as an agent would write them.
 * @param {HTMLFormElement} form
 * @returns {Json}
 */
export function inputOf(form) {
  const entries = [];
  for (const [name, field] of fieldsOf(form)) {
    const texts = read(field);
    const kind = kindOf(field);
    if (kind === "boolean") entries.push([name, texts.length > 0]);
    else if (kind === "array" && texts.length) entries.push([name, texts]);
    else if (texts[0]) entries.push([name, kind === "number" ? Number(texts[0]) : texts[0]]);
  }
  return Object.fromEntries(entries);
}

/**
 * Return the optional fields that the agent left out, and that hold what the person typed or what an
 * earlier submission sent. They narrow a search unasked, so the answer names them.
 * @param {HTMLFormElement} form
 * @param {Set<string>} given
 */
export function keptFieldsOf(form, given) {
  const sentEarlier = new URLSearchParams(location.search);
  const kept = [...fieldsOf(form)].filter(([name, field]) => {
    const [{ options, type }] = field;
    const texts = read(field);
    const isBlank = !texts.some(Boolean) || (type === "select-one" && options.selectedIndex === 0);
    if (given.has(name) || isBlank || field.some((control) => control.required)) return false;
    return sentEarlier.has(field[0].name) || !areEqual(texts, readDefault(field));
  });
  return kept.map(([, field]) => field[0].name);
}

/**
 * Return the request that submits a form, or null if only the browser can make it.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {Json | null}
 */
export function requestFor(form, button) {
  const method = settingOf(form, button, "method")?.toLowerCase();
  const encoding = settingOf(form, button, "enctype")?.toLowerCase();
  const url = URL.parse(settingOf(form, button, "action") || location.href, safeDocument.baseURI);
  if (url?.origin !== location.origin || method === "dialog") return null;
  if (method === "post" && encoding === "text/plain") return null;

  const data = new FormData(form, button);
  const pairs = new URLSearchParams([...data].map((pair) => pair.map(asText)));
  const pressed = ["name", "value"].map((attribute) => button?.getAttribute(attribute));
  if (method !== "post") url.search = String(pairs);
  return {
    url: url.href,
    method: method === "post" ? "POST" : "GET",
    body: method !== "post" ? null : encoding === "multipart/form-data" ? data : pairs,
    tool: toolOf(form, button),
    target: settingOf(form, button, "target"),
    kinds: Object.fromEntries([...fieldsOf(form).values()].map((field) => [field[0].name, kindOf(field)])),
    // Two submissions are the same write if these are equal. Hidden fields hold tokens that change, so the
    // page's address stands for them.
    identity: [location.pathname + location.search, pressed, snapshotOf(form)],
  };
}

/** @param {string | File} value */
function asText(value) {
  return (typeof value === "string" ? value : value.name).replace(/\r\n?|\n/g, "\r\n");
}

/**
 * Return the `X-WebMCP-Form` header. It names the tool's fields, as the server keeps no record of them.
 * @param {Json} request From `requestFor`.
 */
export async function headerFor({ tool, kinds, kept }) {
  const header = await compress({ name: tool.name, fields: kinds, kept });
  // Without the fields, the call works as usual and its answer has no `input`.
  return header.length <= MAX_HEADER_LENGTH ? header : compress({ name: tool.name });
}

/** @param {Json} value */
async function compress(value) {
  const stream = new Blob([JSON.stringify(value)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
