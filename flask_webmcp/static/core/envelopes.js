// The answers that the page gives by itself, when it has none from the server.

const SUCCESSES = ["ok", "empty", "partial", "submitted"];

/** @type {Record<number, string>} */
const STATUS_BY_CODE = { 401: "unauthenticated", 403: "forbidden", 404: "not_found", 429: "rate_limited" };

/** @param {Reply} envelope */
export const isSuccess = (envelope) => SUCCESSES.includes(envelope.status);

/** @type {(status: string, error: string, retryable?: boolean) => Reply} */
export const failure = (status, error, retryable = false) => ({ status, error, retryable });

export const cancelled = () => failure("cancelled", "The call was withdrawn.", true);

export const notLoaded = () =>
  failure("unavailable", "Part of the page's script did not load. Try again, or reload the page.", true);

/** @param {boolean} [retryable] */
export const unknownOutcome = (retryable) =>
  failure("unknown_outcome", "This may or may not have taken effect. Check before doing it again.", retryable);

/**
 * Return the envelope for a reply that is not ours, such as a proxy's, when nothing was written.
 * @param {number} code The HTTP status code.
 */
export function foreignFailure(code) {
  if (code === 413) return failure("invalid_input", "The input is too large for the site. Send less.");
  if (code > 501) return failure("unavailable", "The site did not answer. Try again later.", true);
  const error = `The site answered with HTTP ${code}. Tell the person.`;
  return failure(STATUS_BY_CODE[code] ?? "failed", error, code === 429);
}

/**
 * Add a sentence to an envelope's message.
 * @type {(envelope: Reply, sentence: string) => Reply}
 */
export const withMessage = (envelope, sentence) => ({ ...envelope, message: `${envelope.message ?? ""} ${sentence}`.trim() });
