// Asks the person before a consequential call. This folder is loaded when a dialog is first needed.

import { cancelled, failure, isSuccess } from "../runtime.js";
import { ask } from "./dialog.js";
import { element } from "./elements.js";
import { chooseFiles } from "./files.js";
import { showNotice } from "./notice.js";
import { rowList } from "./rows.js";
import { visibleText } from "./visible.js";
import { wordsFor } from "./words.js";

export { chooseFiles };

/**
 * @typedef {object} Write
 * @property {(approval: string) => Promise<Reply>} approve Sends the request again, with the approval.
 * @property {(approval: string) => Promise<Reply>} decline Withdraws the approval.
 * @property {boolean} inDoubt Whether an earlier try may have run.
 * @property {AbortSignal} [signal]
 */

const MAX_QUESTIONS = 3;

/** The notice of each failed call, by the text that was confirmed. @type {Map<string, HTMLElement>} */
const notices = new Map();

/**
 * Put the server's question, and send the call again with the approval. If the details have changed
 * by then, the server asks again.
 * @param {Reply} reply The reply that holds the question.
 * @param {Write} write
 * @returns {Promise<Reply>} The envelope of the call.
 */
export async function confirm(reply, { approve, decline, inDoubt, signal }) {
  let question = /** @type {Question} */ (reply._page?.confirm);
  const words = wordsFor(question.locale);
  for (let asked = 0; reply._page?.confirm && asked < MAX_QUESTIONS; asked++) {
    question = reply._page.confirm;
    const approval = question.approval ?? "";
    const content = contentOf(question, words);
    if (!(await ask({ words, heading: words.confirmHeading, content, acceptLabel: words.confirm }, signal))) {
      // The server logs the refusal. The agent need not wait for that.
      decline(approval);
      return signal?.aborted ? { ...cancelled(), input: reply.input } : reply;
    }
    // What an earlier try's notice says is about to be outdated.
    notices.get(question.text)?.remove();
    reply = await approve(approval);
  }
  if (reply._page?.confirm) {
    const error = "The details changed each time the person confirmed, so nothing was done.";
    reply = { ...failure("conflict", error), input: reply.input };
  }

  // After a change of effect the runtime makes the call again, so that is not its outcome.
  if (!isSuccess(reply) && !reply._page?.effect) {
    const isUnknown = reply.status === "unknown_outcome" || (inDoubt && !reply._page?.settled);
    notices.set(question.text, showNotice(words, question.title ?? question.text, isUnknown ? null : (reply.error ?? "")));
  }
  return reply;
}

/**
 * @param {Question} question It has either a `title` and `rows`, or the `text` that the app wrote.
 * @param {import("./words.js").Words} words
 */
function contentOf({ text, title = "", description, rows, link }, words) {
  const paragraph = (/** @type {string} */ said) => element("p", { "data-webmcp-part": "text" }, visibleText(said));
  return [
    rows ? element("h3", {}, visibleText(title)) : paragraph(text),
    ...(description ? [paragraph(description)] : []),
    ...(rows ? [rowList(rows, words)] : []),
    // In this tab, the link would end the call.
    ...(link ? [element("p", {}, element("a", { href: link, target: "_blank" }, words.openPage))] : []),
  ];
}
