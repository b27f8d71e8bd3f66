// Asks the model for its next reply, through the app's relay. See _inspector/relay.py.

import { pageTools } from "../calls.js";
import { pageManifest } from "../manifest.js";

/** A failure whose message is meant for the person. */
export class AskError extends Error {
  /**
   * @param {string} message
   * @param {boolean} [tooLong] Whether the conversation must be shorter for a new try to work.
   */
  constructor(message, tooLong = false) {
    super(message);
    this.tooLong = tooLong;
  }
}

/**
 * @param {Json[]} messages The conversation so far.
 * @param {(text: string) => void} onText Receives each piece of the reply's text.
 * @param {AbortSignal} signal
 * @returns {Promise<Json>} The model's whole message.
 * @throws {AskError}
 */
export async function requestReply(messages, onText, signal) {
  try {
    const body = await post(messages, signal);
    for await (const event of readEvents(body)) {
      if (event.error) throw new AskError(event.error, event.tooLong);
      if (event.message) return event.message;
      onText(event.text);
    }
  } catch (error) {
    if (error instanceof AskError) throw error;
  }
  throw new AskError("The connection to the app was lost. Check that it is running.");
}

/**
 * @param {Json[]} messages
 * @param {AbortSignal} signal
 */
async function post(messages, signal) {
  // After a change of user, the runtime lists no tools until it has checked the manifest.
  if (!pageTools().length) await window.flaskWebMCP.refresh();
  const { inspector, csrf } = pageManifest();
  if (!inspector.ask) throw new AskError("This page has no webmcp_script(), so it has no tools.");

  /** @type {RequestInit} */
  const options = { mode: "same-origin", referrerPolicy: "same-origin", redirect: "manual", signal };
  const headers = new Headers({ "Content-Type": "application/json" });
  if (csrf) {
    // Each request gets a new token, since a tool may have replaced the session.
    const response = await fetch(csrf.url, options);
    if (!response.ok) throw refusal(response);
    headers.set(csrf.header, (await response.json()).token);
  }

  const body = JSON.stringify({ messages, tools: toolsForModel(), today: today() });
  const response = await fetch(inspector.ask.url, { ...options, method: "POST", headers, body });
  const isRelay = response.headers.get("Content-Type")?.startsWith("application/x-ndjson");
  if (!isRelay || !response.body || response.status === 413) throw refusal(response);
  return response.body;
}

/** @param {Response} response A refusal, which may come from a proxy or from the app's guards. */
function refusal({ status, type }) {
  if (status === 413) return new AskError("The conversation is too large to send.", true);
  if (type === "opaqueredirect") {
    return new AskError("The app redirected the question. You may need to sign in.");
  }
  return new AskError(`The app answered with HTTP ${status}, and not with the model's reply.`);
}

/**
 * @param {NonNullable<Response["body"]>} body
 * @returns {AsyncGenerator<Json>} The JSON on each line.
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

/** The tools are sorted, because a model's server reuses its work on a prompt that is unchanged. */
function toolsForModel() {
  return pageTools()
    .map(({ name, description, inputSchema }) => ({ name, description, inputSchema }))
    .sort((first, second) => (first.name < second.name ? -1 : 1));
}

/** The date in the person's time zone, as YYYY-MM-DD. */
function today() {
  const now = new Date();
  const utcDate = new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()));
  return utcDate.toISOString().slice(0, 10);
}
