// Makes every request of the runtime, and tells our server's replies from those of a proxy.

/**
 * @typedef {object} Exchange
 * @property {number} code The HTTP status code. It is 503 if no whole reply arrived.
 * @property {Partial<Envelope & Manifest & {token: string}>} [body] The JSON, if the reply is our server's.
 * @property {boolean} [settled] Whether the outcome of this call id is final.
 */

/** The requests that are on their way, with the time when each began. @type {Map<AbortController, number>} */
const pending = new Map();

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * Send a request. This never rejects.
 * @param {RequestInit & {url: string}} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<Exchange>}
 */
export async function exchange(request, signal) {
  const control = new AbortController();
  signal?.addEventListener("abort", () => control.abort());
  pending.set(control, performance.now());
  try {
    const response = await fetch(request.method === "GET" ? uncached(request.url) : request.url, {
      mode: "same-origin",
      referrerPolicy: "same-origin",
      cache: "no-store",
      redirect: "manual",
      ...request,
      signal: control.signal,
    });
    const { status: code, headers } = response;
    if (!headers.has("X-WebMCP-Status")) return { code };
    return { code, body: await response.json(), settled: headers.has("X-WebMCP-Settled") };
  } catch {
    return { code: 503 };
  } finally {
    pending.delete(control);
  }
}

/**
 * Return a URL that no cache has seen, since a proxy may ignore our headers and answer with the
 * page that it has kept for people. The server removes the parameter before the app sees it.
 * @param {string} url
 */
function uncached(url) {
  const [address] = url.split("#");
  return `${address}${address.includes("?") ? "&" : "?"}_webmcp=${randomId()}`;
}

/**
 * Stop waiting for old requests. They end as if their replies were lost.
 * @param {number} time A value of `performance.now()`.
 */
export function abandonRequestsBefore(time) {
  for (const [control, began] of pending) {
    if (began < time) control.abort();
  }
}
