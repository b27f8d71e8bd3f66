// Makes one of the model's calls, by the path that an agent's calls take.

import { parseInput } from "../common/json.js";
import { cancelled, failure, holdPage, load, notLoaded, safeDocument } from "../runtime.js";
import { pageLocale } from "./settings.js";
import { words } from "./words.js";

export const NOT_STARTED = failure("cancelled", "The user stopped the reply or left the page, so this was not run. Do not repeat it unasked.");
export const NOT_CONFIRMED = failure("declined", "The person did not confirm, so nothing was done.");
export const AWAITED_SIGN_IN = failure("cancelled", "This waited while the user signed in, and was not run.", true);
export const INTERRUPTED = failure("unknown_outcome", "The page was left during this call, which may or may not have taken effect.");
export const NOT_ASKED_AGAIN = failure("cancelled", "The user has declined, so nothing more is changed until they ask. Tell them so.");

/** The runtime's events carry the very object that was given as input, so the inspector can tell whose call it is. @type {WeakSet<Json>} */
export const modelsInputs = new WeakSet();

/**
 * Return where the person can sign in, if that is what the call needs.
 * @param {Reply} envelope
 */
export function signInUrlOf({ status, login_url: address }) {
  const url = status === "unauthenticated" && address ? URL.parse(address, location.href) : null;
  return url?.protocol.startsWith("http") ? url.href : undefined;
}

/**
 * @param {PlannedCall} call
 * @param {AbortSignal} signal
 * @returns {Promise<Reply>} The envelope.
 */
export async function runCall(call, signal) {
  const [tool, input] = [toolOf(call), inputOf(call)];
  if (!tool) return failure("not_found", `This page has no tool ${call.name}.`);
  if (!input) return failure("invalid_input", "The arguments were not a JSON object, so the call was not run.");
  const refusal = call.asks ? await askPerson(tool, input, signal) : null;
  modelsInputs.add(input);
  return refusal ?? window.flaskWebMCP.call(call.name, input, { signal });
}

/**
 * @param {Tool} tool
 * @param {Json} input
 * @param {AbortSignal} signal
 * @returns {Promise<Reply | null>} The call's answer, unless the person lets it run.
 */
async function askPerson(tool, input, signal) {
  const releasePage = holdPage();
  const dialogs = await load("confirm");
  const title = tool.title && tool.title !== tool.name ? tool.title : tool.description;
  const isAllowed = await dialogs?.askFirst({ text: title, title, description: words.whyAsk, rows: rowsOf(tool, input), locale: pageLocale() }, signal);
  releasePage();
  if (!dialogs) return notLoaded();
  if (signal.aborted) return cancelled();
  return isAllowed ? null : NOT_CONFIRMED;
}

/**
 * Return the answer for a running call whose page is being left, if it has surely changed nothing.
 * @param {PlannedCall} call
 */
export function answerOnLeaving(call) {
  if (!call.writes) return NOT_STARTED;
  const mayAsk = call.asks || toolOf(call)?.effect === "consequential";
  const waiting = `form[data-webmcp-filled][toolname="${CSS.escape(call.name)}"]${mayAsk ? ", [data-webmcp-confirm][open]" : ""}`;
  return safeDocument.querySelector(waiting) ? NOT_CONFIRMED : null;
}

/**
 * Return whether a call that was refused for want of a user can simply be made again. A view may have
 * written before it sent the person to sign in, as one that signs them up does.
 * @param {PlannedCall} call
 */
export function isSafeToRepeat(call) {
  const tool = toolOf(call);
  return !call.writes || (tool?.effect === "consequential" && !tool.view);
}

/**
 * @param {PlannedCall} call
 * @returns {import("./transcript.js").CallEntry}
 */
export function callEntry(call) {
  const tool = toolOf(call);
  const title = tool?.title && tool.title !== call.name ? tool.title : readable(call.name);
  const rows = rowsOf(tool, inputOf(call) ?? {});
  return { kind: "call", name: call.name, title, rows, isRead: tool?.effect === "read_only", needsSending: tool?.form?.autosubmit === false };
}

/**
 * Return a label and a value for each part of an input, with passwords masked.
 * @param {Tool | undefined} tool
 * @param {Json} input
 * @returns {Row[]}
 */
function rowsOf(tool, input) {
  return Object.entries(input).map(([name, value]) => {
    const schema = tool?.inputSchema.properties?.[name];
    return { label: schema?.title ?? readable(name), value: schema?.format === "password" ? "••••••" : value };
  });
}

/** @param {PlannedCall} call */
function toolOf({ name, is_offered: isOffered }) {
  return isOffered ? window.flaskWebMCP.tools().find((tool) => tool.name === name) : undefined;
}

/** @param {PlannedCall} call */
function inputOf(call) {
  try {
    return parseInput(call.arguments);
  } catch {
    return null;
  }
}

/** @param {string} name Such as "find_slots" or "findSlots". */
function readable(name) {
  const spaced = name.slice(0, 128).replace(/[_.-]+|(?<=[a-z])(?=[A-Z])/g, " ").trim().toLowerCase();
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}
