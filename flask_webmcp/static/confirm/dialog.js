// The modal dialog that puts a question to the person. Only one is open at a time.

import { mayBeTyping, pauseInTyping } from "../common/focus.js";
import { element } from "./elements.js";
import { showNotice } from "./notice.js";
import { addToPage } from "./styles.js";

/**
 * @typedef {object} Prompt
 * @property {import("./words.js").Words} words
 * @property {string} heading
 * @property {string} subject What the question is about, for the notice that nobody answered it.
 * @property {Node[]} content
 * @property {string} acceptLabel
 * @property {() => boolean} [isComplete] Says whether the person has given what the question needs.
 */

/** The person has accepted or declined, or the question has ended without them. @typedef {"yes" | "no" | "none"} Answer */

const SECONDS_TO_ANSWER = 120;

/** @type {Promise<unknown>} */
let queue = Promise.resolve();
/** The notice of each question that nobody answered, until it is asked again. @type {Map<string, HTMLElement>} */
const expiries = new Map();

/**
 * Ask once the earlier questions are answered. Only the person's own press of the accepting button is
 * a yes. Silence, the agent's abort and the page going away are no answer.
 * @param {Prompt} question
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export function ask(question, signal) {
  /** @type {Promise<Answer>} */
  const answer = queue
    .then(pauseInTyping)
    .then(() => (signal?.aborted ? "none" : show(question, signal)))
    .catch((error) => {
      console.error("WebMCP could not ask the person:", error);
      return "none";
    });
  queue = answer;
  return answer;
}

/**
 * @param {Prompt} question
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
async function show(question, signal) {
  const { dialog, accept, decline, content, more } = build(question);
  /** @type {PromiseWithResolvers<Answer>} */
  const { promise: answered, resolve: answer } = Promise.withResolvers();
  const refuse = () => answer("no");
  const withdraw = () => answer("none");
  const expire = () => {
    withdraw();
    expiries.set(question.subject, showNotice(question.words, "expired", question.subject));
  };

  accept.addEventListener("click", (event) => {
    // The second half of a double click was meant for whatever was here before.
    if (event.isTrusted && event.detail < 2 && (question.isComplete?.() ?? true)) answer("yes");
  });
  decline.addEventListener("click", refuse);
  dialog.addEventListener("close", refuse);

  expiries.get(question.subject)?.remove();
  addToPage(dialog, question.words.language);
  const wasTyping = mayBeTyping();
  dialog.showModal();
  // If the person types on, a space or Enter must not press a button that they have not seen.
  if (wasTyping) dialog.focus();

  const listening = new AbortController();
  signal?.addEventListener("abort", withdraw, { signal: listening.signal });
  addEventListener("pagehide", withdraw, { signal: listening.signal });
  const timer = setTimeout(expire, SECONDS_TO_ANSWER * 1000);
  const removal = new MutationObserver(() => dialog.isConnected || withdraw());
  removal.observe(document, { childList: true, subtree: true });
  const resizing = sayWhenThereIsMore(content, more);

  const given = await answered;
  listening.abort();
  clearTimeout(timer);
  removal.disconnect();
  resizing.disconnect();
  dialog.close();
  dialog.remove();
  return given;
}

/** @param {Prompt} question */
function build({ words, heading, content: nodes, acceptLabel }) {
  const decline = element("button", { type: "button", value: "decline", autofocus: "" }, words.decline);
  const accept = element("button", { type: "button", value: "confirm" }, acceptLabel);
  const content = element("div", { id: "webmcp-confirm-text", "data-webmcp-part": "content" }, ...nodes);
  const more = element("div", { "data-webmcp-part": "more", hidden: "" }, words.scroll);
  const dialog = element(
    "dialog",
    {
      "data-webmcp-confirm": "",
      role: "alertdialog",
      tabindex: "-1",
      "aria-labelledby": "webmcp-confirm-heading",
      "aria-describedby": content.id,
    },
    element("h2", { id: "webmcp-confirm-heading" }, heading),
    content,
    more,
    element("div", { "data-webmcp-part": "buttons" }, decline, accept),
  );
  return { dialog, accept, decline, content, more };
}

/**
 * Many systems hide their scroll bars, so the dialog says in words when it shows only part of its content.
 * @param {HTMLElement} content
 * @param {HTMLElement} more
 */
function sayWhenThereIsMore(content, more) {
  const update = () => {
    const overflow = content.scrollHeight - content.clientHeight;
    more.hidden = overflow < 2;
    more.style.visibility = overflow - content.scrollTop < 2 ? "hidden" : "";
    // A region that scrolls must be within reach of the keyboard.
    if (!more.hidden) content.tabIndex = 0;
  };
  content.addEventListener("scroll", update);
  // Showing the line changes the sizes, which an observer must not do while it reports them.
  const observer = new ResizeObserver(() => requestAnimationFrame(update));
  for (const part of [content, ...content.children]) observer.observe(part);
  update();
  return observer;
}
