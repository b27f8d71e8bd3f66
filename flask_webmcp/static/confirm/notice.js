// Tells the person that a call which was put to them did not succeed. The agent may not pass that on.

import { holdPage } from "../runtime.js";
import { element } from "./elements.js";
import { addToPage } from "./styles.js";
import { visibleText } from "./visible.js";

/** If the page is about to leave, it waits this long for the person to read the notice. */
const SECONDS_TO_READ = 5;

/**
 * Show the notice until the person closes it. It does not block the page.
 * @param {import("./words.js").Words} words
 * @param {"expired" | "failed" | "unknown"} sentence
 * @param {string} subject What the person was asked about.
 * @param {string} [error] What the agent was told.
 * @returns {HTMLElement}
 */
export function showNotice(words, sentence, subject, error) {
  const close = element("button", { type: "button" }, words.close);
  const notice = element(
    "div",
    { "data-webmcp-notice": "", popover: "manual", role: "alert" },
    element("p", {}, element("b", {}, words[sentence])),
    element("p", { "data-webmcp-part": "text" }, visibleText(subject)),
  );
  if (error) notice.append(element("p", {}, `${words.agentWasTold} `, element("bdi", {}, visibleText(error))));
  notice.append(element("div", { "data-webmcp-part": "buttons" }, close));

  const releasePage = holdPage(() => notice.isConnected);
  setTimeout(releasePage, SECONDS_TO_READ * 1000);
  close.addEventListener("click", () => notice.remove());
  addToPage(notice, words.language);
  notice.showPopover();
  return notice;
}
