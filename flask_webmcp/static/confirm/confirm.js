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
 * @property {string} key Is the same for each try of the write.
 * @property {AbortSignal} [signal]
 */

const MAX_QUESTIONS = 3;

/**
 * Each write that the person has confirmed and that has not succeeded, by key. It has a notice
 * from the end of a try that did not succeed until the person confirms again.
 * @type {Map<string, {words: import("./words.js").Words, subject: string, notice?: HTMLElement}>}
 */
const confirmed = new Map();

/**
 * Put the server's question, and send the call again with the approval. If the details have changed
 * by then, the server asks again.
 * @param {Reply} reply The reply that holds the question.
 * @param {Write} write
 * @returns {Promise<Reply>} The envelope of the call.
 */
export async function confirm(reply, { approve, decline, key, signal }) {
  for (let asked = 0; reply._page?.confirm && asked < MAX_QUESTIONS; asked++) {
    const question = reply._page.confirm;
    const { approval = "" } = question;
    const prompt = promptFor(question);
    const { words, subject } = prompt;
    const answer = await ask(prompt, signal);
    if (answer !== "yes") {
      // The server logs the refusal. The agent need not wait for that.
      decline(approval);
      if (signal?.aborted) return { ...cancelled(), input: reply.input };
      return { ...reply, _page: { ...reply._page, refused: answer === "no" } };
    }
    // What an earlier try's notice says is about to be outdated.
    confirmed.get(key)?.notice?.remove();
    confirmed.set(key, { words, subject });
    reply = await approve(approval);
  }
  if (!reply._page?.confirm) return reply;
  const error = "The details changed each time the person confirmed, so nothing was done.";
  return { ...failure("conflict", error), input: reply.input };
}

/**
 * Put a question that the server has not asked, as the assistant does before a write that it distrusts.
 * @param {Question} question
 * @param {AbortSignal} signal
 */
export async function askFirst(question, signal) {
  return (await ask(promptFor(question), signal)) === "yes";
}

/**
 * Keep the person told of what they have confirmed. A retry often learns the outcome with no dialog.
 * @param {{key: string, wasInDoubt: boolean}} write
 * @param {Reply} reply The answer to one try.
 */
export function tellOutcome({ key, wasInDoubt }, reply) {
  const entry = confirmed.get(key);
  // After a change of effect the runtime makes the call again, so that is not its outcome.
  if (!entry || reply._page?.effect) return;
  const isFinal = isSuccess(reply) || reply._page?.settled;
  if (entry.notice && !isFinal) return;

  entry.notice?.remove();
  if (isSuccess(reply) || reply._page?.confirm || reply.status === "cancelled") {
    confirmed.delete(key);
    return;
  }
  const { words, subject } = entry;
  const isUnknown = reply.status === "unknown_outcome" || (wasInDoubt && !isFinal);
  entry.notice = isUnknown ? showNotice(words, "unknown", subject) : showNotice(words, "failed", subject, reply.error);
}

/**
 * @param {Question} question
 * @returns {import("./dialog.js").Prompt}
 */
function promptFor(question) {
  const words = wordsFor(question.locale);
  const subject = question.title ?? question.text;
  return { words, heading: words.confirmHeading, subject, content: contentOf(question, words), acceptLabel: words.confirm };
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
