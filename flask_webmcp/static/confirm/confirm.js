// Asks the person before a consequential call. This folder is loaded when a dialog is first needed.

import { cancelled, failure, isSuccess } from "../runtime.js";
import { ask } from "./dialog.js";
import { element } from "./elements.js";
import { showNotice } from "./notice.js";
import { rowList } from "./rows.js";
import { visibleText } from "./visible.js";
import { wordsFor } from "./words.js";

export { chooseFiles } from "./files.js";

/**
 * @typedef {object} Write
 * @property {(approval: string) => Promise<Json>} approve Sends the request again, with the approval.
 * @property {(approval: string) => Promise<Json>} decline Withdraws the approval.
 * @property {boolean} inDoubt Whether an earlier try may have run.
 * @property {AbortSignal} [signal]
 */

const MAX_QUESTIONS = 3;

/**
 * Put the server's question, and send the call again with the approval. If the details have changed
 * by then, the server asks again.
 * @param {Json} reply The reply that holds the question.
 * @param {Write} write
 * @returns {Promise<Json>} The envelope of the call.
 */
export async function confirm(reply, { approve, decline, inDoubt, signal }) {
  const words = wordsFor(reply._page.confirm.locale);
  for (let asked = 0; reply._page?.confirm && asked < MAX_QUESTIONS; asked++) {
    const { approval, ...details } = reply._page.confirm;
    const content = contentOf(details, words);
    if (!(await ask({ words, heading: words.confirmHeading, content, acceptLabel: words.confirm }, signal))) {
      // The server logs the refusal. The agent need not wait for that.
      decline(approval);
      return signal?.aborted ? { ...cancelled(), input: reply.input } : reply;
    }
    reply = await approve(approval);
  }
  if (reply._page?.confirm) {
    const error = "The details changed each time the person confirmed, so nothing was done.";
    reply = { ...failure("conflict", error), input: reply.input };
  }

  // After a change of effect the runtime makes the call again, so that is not its outcome.
  if (!isSuccess(reply) && !reply._page?.effect) {
    const isUnknown = reply.status === "unknown_outcome" || (inDoubt && !reply._page?.settled);
    showNotice(words, isUnknown ? null : reply.error);
  }
  return reply;
}

/**
 * @param {Json} details Either a `title` and `rows`, or the `text` that the app wrote.
 * @param {import("./words.js").Words} words
 */
function contentOf({ text, title, rows }, words) {
  if (rows) return [...(title ? [element("h3", {}, title)] : []), rowList(rows, words)];
  return [element("p", { "data-webmcp-part": "text" }, visibleText(text))];
}
