// Calls an exposed view. The server first turns the input into the request that a person's browser
// would send to the view, and the page then sends that request.

import { cancelled, failure, load, notLoaded, postInput, sendRead } from "../runtime.js";

const MAX_FURTHER_STEPS = 3;

/**
 * @param {Json} tool
 * @param {Json} input
 * @param {(request: Json) => Promise<Json>} sendReal
 * @param {AbortSignal} [signal]
 * @returns {Promise<Json>}
 */
export async function callView(tool, input, sendReal, signal) {
  const prepared = await prepare(tool, input, signal);
  if (!prepared._page?.send) return prepared;
  const { fields, multipart, current, files, title, locale, ...request } = prepared._page.send;
  if (!fields) return sendReal(request);

  let pairs = fields;
  if (current) {
    // An edit starts from the values that the view's own form shows now.
    const reply = await sendRead(tool, current, signal);
    if (!reply._page?.fields) return { status: reply.status, input: prepared.input, ...reply };
    pairs = [...reply._page.fields, ...pairs];
  }
  if (files?.length) {
    const dialogs = await load("confirm");
    if (!dialogs) return notLoaded();
    const chosen = await dialogs.chooseFiles({ files, title, locale }, signal);
    if (!chosen) {
      const declined = failure("declined", "The person chose no file, so nothing was done.");
      return { ...(signal?.aborted ? cancelled() : declined), input: prepared.input };
    }
    pairs = [...pairs, ...chosen];
  }
  return sendReal({ ...request, body: multipart ? formData(pairs) : new URLSearchParams(pairs) });
}

/**
 * Post the input, and make any further requests that the server needs. None of them writes.
 * @param {Json} tool
 * @param {Json} input
 * @param {AbortSignal} [signal]
 */
async function prepare(tool, input, signal) {
  let reply = await sendRead(tool, postInput(tool, input), signal);
  for (let step = 0; reply._page?.next; step++) {
    if (step === MAX_FURTHER_STEPS) return failure("failed", "The site could not prepare the call. Tell the person.");
    reply = await sendRead(tool, reply._page.next, signal);
  }
  return reply;
}

/** @param {[string, string | File][]} pairs */
function formData(pairs) {
  const data = new FormData();
  for (const [name, value] of pairs) data.append(name, value);
  return data;
}
