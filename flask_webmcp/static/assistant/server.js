// Asks the server for the model's next reply. See _assistant/route.py.

import { pageOwner } from "../common/private.js";
import { readManifests } from "../runtime.js";
import { assistantManifest } from "./settings.js";

/** @typedef {Pick<import("./conversation.js").State, "ticket" | "results" | "stopped" | "question">} Unsent */

/** The problems that the replies of a proxy or of the app's own guards stand for. @type {Record<number, Problem>} */
const PROBLEM_BY_CODE = { 0: "notOffered", 401: "notOffered", 403: "notOffered", 404: "notOffered", 413: "tooLong", 429: "busy" };

const MILLISECONDS_TO_LEAVE = 3000;

export class NoReply extends Error {
  /**
   * @param {Problem | "offline"} problem Names the sentence that the person reads.
   * @param {string} [cause] Is for the developer, and only the inspector shows it.
   */
  constructor(problem, cause) {
    super(cause);
    this.problem = problem;
  }

  /** @param {unknown} error */
  static from(error) {
    return error instanceof NoReply ? error : new NoReply("offline", String(error));
  }
}

/**
 * @param {Unsent} unsent
 * @param {(draft: Draft) => void} onDraft Receives the reply so far.
 * @param {AbortSignal} signal
 * @returns {Promise<ModelReply>}
 */
export async function requestReply(unsent, onDraft, signal) {
  try {
    return await tryForReply(unsent, onDraft, signal);
  } catch (error) {
    // Firefox breaks a request off as soon as a link is followed. The next page will ask again.
    if (!(error instanceof NoReply || signal.aborted)) await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_TO_LEAVE));
    if (!(error instanceof NoReply && ["otherUser", "outdated"].includes(error.problem))) throw error;
    // If someone has signed out, this erases the conversation, which aborts the signal.
    await window.flaskWebMCP.refresh();
    return tryForReply(unsent, onDraft, signal);
  }
}

/**
 * @param {Unsent} unsent
 * @param {(draft: Draft) => void} onDraft
 * @param {AbortSignal} signal
 */
async function tryForReply(unsent, onDraft, signal) {
  for await (const event of readEvents(await post(unsent, signal))) {
    signal.throwIfAborted();
    if (event.problem) throw new NoReply(event.problem, event.cause);
    if (event.reply) return event.reply;
    if (event.draft) onDraft(event.draft);
  }
  throw new NoReply("offline", "The app's response ended early. Check its server's timeout.");
}

/**
 * @param {Unsent} unsent
 * @param {AbortSignal} signal
 */
async function post({ ticket, results, stopped, question }, signal) {
  const { assistant, csrf } = assistantManifest() ?? {};
  if (!assistant) throw new NoReply("notOffered", "This page's manifest does not name the assistant.");

  /** @type {RequestInit} */
  const options = { mode: "same-origin", referrerPolicy: "same-origin", redirect: "manual", signal };
  const headers = new Headers({ "Content-Type": "application/json" });
  if (csrf) {
    // Each request gets a new token, since a tool may have replaced the session.
    const response = await fetch(csrf.url, options);
    if (!response.ok) throw refusal(response);
    headers.set(csrf.header, (await response.json()).token);
  }

  const manifests = readManifests().flatMap(({ tools, seal }) => (seal ? [{ tools, seal }] : []));
  const offered = window.flaskWebMCP.tools().map(({ name }) => name);
  const body = JSON.stringify({ ticket, owner: pageOwner(), results, stopped, question, today: today(), manifests, offered });
  const response = await fetch(assistant.url, { ...options, method: "POST", headers, body });
  const isOurs = response.headers.get("Content-Type")?.startsWith("application/x-ndjson");
  if (!isOurs || !response.body) throw refusal(response);
  return response.body;
}

/** @param {Response} response A redirect has the status 0. */
function refusal({ status }) {
  return new NoReply(PROBLEM_BY_CODE[status] ?? "failed", `The app answered with ${status ? `HTTP ${status}` : "a redirect"}.`);
}

/**
 * @param {NonNullable<Response["body"]>} body
 * @returns {AsyncGenerator<AskEvent>} The JSON on each line.
 */
async function* readEvents(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinishedLine = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinishedLine + chunk.value).split("\n");
    unfinishedLine = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}

/** The date in the person's time zone, as YYYY-MM-DD. */
function today() {
  const now = new Date();
  const utcDate = new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()));
  return utcDate.toISOString().slice(0, 10);
}
