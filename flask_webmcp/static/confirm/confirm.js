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

/** The notice of each failed call, by the text that was confirmed. @type {Map<string, HTMLElement>} */
const notices = new Map();

/**
 * Put the server's question, and send the call again with the approval. If the details have changed
 * by then, the server asks again.
 * @param {Json} reply The reply that holds the question.
 * @param {Write} write
 * @returns {Promise<Json>} The envelope of the call.
 */
export async function confirm(reply, { approve, decline, inDoubt, signal }) {
  const words = wordsFor(reply._page.confirm.locale);
  let question = reply._page.confirm;
  for (let asked = 0; reply._page?.confirm && asked < MAX_QUESTIONS; asked++) {
    question = reply._page.confirm;
    const content = contentOf(question, words);
    if (!(await ask({ words, heading: words.confirmHeading, content, acceptLabel: words.confirm }, signal))) {
      // The server logs the refusal. The agent need not wait for that.
      decline(question.approval);
      return signal?.aborted ? { ...cancelled(), input: reply.input } : reply;
    }
    // What an earlier try's notice says is about to be outdated.
    notices.get(question.text)?.remove();
    reply = await approve(question.approval);
  }
  if (reply._page?.confirm) {
    const error = "The details changed each time the person confirmed, so nothing was done.";
    reply = { ...failure("conflict", error), input: reply.input };
  }

  // After a change of effect the runtime makes the call again, so that is not its outcome.
  if (!isSuccess(reply) && !reply._page?.effect) {
    const isUnknown = reply.status === "unknown_outcome" || (inDoubt && !reply._page?.settled);
    notices.set(question.text, showNotice(words, question.title ?? question.text, isUnknown ? null : reply.error));
  }
  return reply;
}

/**
 * @param {Json} question It has either a `title` and `rows`, or the `text` that the app wrote.
 * @param {import("./words.js").Words} words
 */
function contentOf({ text, title, rows }, words) {
  if (rows) return [...(title ? [element("h3", {}, title)] : []), rowList(rows, words)];
  return [element("p", { "data-webmcp-part": "text" }, visibleText(text))];
}
