// Sends one request of a call, with the headers that the server checks, and returns an envelope.

import { cancelled, foreignFailure, unknownOutcome } from "./envelopes.js";
import { exchange } from "./http.js";
import { pageUser, setPageUser } from "./user.js";

/** @type {string | undefined} */
let csrfToken;

/** @type {(request: Outgoing, headers: Record<string, string>) => Outgoing} */
export const withHeaders = (request, headers) => ({ ...request, headers: { ...request.headers, ...headers } });

/**
 * Return the request that posts the input to a tool's own URL.
 * @param {Tool} tool
 * @param {Json} input
 * @returns {Outgoing}
 */
export function postInput(tool, input) {
  const headers = { "Content-Type": "application/json", "X-WebMCP-Tool": tool.name };
  return { url: tool.url ?? "", method: "POST", headers, body: JSON.stringify(input), is_real: !tool.view };
}

/**
 * Send a request that writes nothing. The agent's abort stops it.
 * @param {Sender} tool
 * @param {Outgoing} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
export async function sendRead(tool, request, signal) {
  const reply = await send(tool, request, signal, true);
  if (typeof reply !== "number") return reply;
  return signal?.aborted ? cancelled() : foreignFailure(reply);
}

/**
 * Send a request that may write. Once it is sent, an abort does not stop it, so that the page
 * still learns the outcome.
 * @param {Sender} tool
 * @param {Outgoing} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
export async function sendWrite(tool, request, signal) {
  const reply = await send(tool, request, signal, false);
  if (typeof reply !== "number") return reply;
  // A body that was too large never reached the app. After any other reply, the write may have run.
  return reply === 413 ? foreignFailure(reply) : unknownOutcome(tool.idempotent);
}

/**
 * @param {Sender} tool
 * @param {Outgoing} request
 * @param {AbortSignal | undefined} signal
 * @param {boolean} interruptible Whether the signal stops a request that is on its way.
 * @param {boolean} [renewed] Whether the server has already replaced an expired CSRF token.
 * @returns {Promise<Reply | number>} Our server's envelope, or the status code of another reply.
 */
async function send(tool, request, signal, interruptible, renewed = false) {
  const headers = headersFor(tool);
  if (tool.csrf && request.method !== "GET") {
    // The server puts the token into an exposed view's requests, unless the app asks for it sooner.
    if (!tool.view) csrfToken ??= (await exchange({ url: tool.csrf.url, method: "GET" })).body?.token;
    if (csrfToken && (renewed || !tool.view)) headers[tool.csrf.header] = csrfToken;
  }
  if (signal?.aborted) return cancelled();

  const { code, body, settled } = await exchange(withHeaders(request, headers), interruptible ? signal : undefined);
  if (!body?.status) return code;
  if (body._page?.csrf && !renewed) {
    csrfToken = body._page.csrf;
    return send(tool, request, signal, interruptible, true);
  }
  if (typeof body._page?.user === "string") setPageUser(body._page.user);
  const reply = { ...body, status: body.status };
  return settled ? { ...reply, _page: { ...reply._page, settled } } : reply;
}

/**
 * Say what the page believes about the tool and the user. The server refuses if that is outdated.
 * @param {Sender} tool
 */
function headersFor(tool) {
  /** @type {Record<string, string>} */
  const headers = {};
  // A form's effect follows from its method, so only functions and exposed views state theirs.
  if (tool.url && !tool.form) headers["X-WebMCP-Effect"] = tool.effect;
  if (tool.effect !== "read_only" && pageUser()) headers["X-WebMCP-User"] = pageUser();
  return headers;
}
