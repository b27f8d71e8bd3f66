// Shows one call in a person's words.

import { button, element } from "../common/dom.js";
import { asText } from "../common/json.js";
import { hasWorked } from "../common/outcomes.js";
import { safeDocument, unshadowed } from "../runtime.js";
import { language, words } from "./words.js";

/** @import { CallEntry } from "./transcript.js" */

// A title that begins with one of these verbs is put in the past once the call has worked. The lists
// are apart so that a read called "Book details" does not become "Booked details".
/** @type {Record<string, string>} */
const PAST_OF_READS = { Search: "Searched", Find: "Found", List: "Listed", Check: "Checked", Look: "Looked", Get: "Got", Show: "Showed" };
/** @type {Record<string, string>} */
const PAST_OF_WRITES = {
  ...{ Add: "Added", Book: "Booked", Cancel: "Cancelled", Change: "Changed", Create: "Created", Delete: "Deleted" },
  ...{ Edit: "Edited", Remove: "Removed", Save: "Saved", Send: "Sent", Update: "Updated" },
};

/**
 * @param {CallEntry} entry
 * @param {() => void} onSignIn
 */
export function callView(entry, onSignIn) {
  const { name, rows, outcome, needsSending, signInUrl } = entry;
  const tone = !outcome ? "running" : hasWorked(outcome) ? "good" : "bad";
  const summary = element(
    "summary",
    {},
    element("b", { dir: "auto" }, titleOf(entry)),
    " ",
    element("span", { className: `state ${tone}` }, stateOf(entry)),
  );
  const values = rows.map(({ label, value }) =>
    element("div", {}, element("dt", { dir: "auto" }, label), element("dd", { dir: "auto" }, asText(value))),
  );
  const facts = [name, outcome?.status, outcome?.error].filter(Boolean).join(" · ");
  const view = element(
    "div",
    { className: "call" },
    element("details", {}, summary, values.length ? element("dl", {}, ...values) : ""),
    element("small", { className: "for-developers", dir: "ltr" }, facts),
  );
  if (signInUrl) view.append(element("a", { className: "action", href: signInUrl, onclick: onSignIn, onauxclick: onSignIn }, words.signIn));
  if (needsSending && !outcome) view.append(button(words.goToForm, goToFilledForm));
  return view;
}

/** @param {CallEntry} entry */
function titleOf({ title, isRead, outcome }) {
  if (language !== "en" || !["ok", "partial"].includes(outcome?.status ?? "")) return title;
  const past = isRead ? PAST_OF_READS : PAST_OF_WRITES;
  return title.replace(/^\w+(?= |$)/, (verb) => (Object.hasOwn(past, verb) ? past[verb] : verb));
}

/** @param {CallEntry} entry */
function stateOf({ outcome, needsSending }) {
  if (!outcome) return needsSending ? words.checkForm : words.working;
  const states = /** @type {Record<string, string>} */ (words.states);
  return states[outcome.status] ?? (hasWorked(outcome) ? states.submitted : states.failed);
}

/** The focus goes to the first field, from which the person reads on to the button. */
function goToFilledForm() {
  const form = /** @type {HTMLFormElement | null} */ (safeDocument.querySelector("form[data-webmcp-filled]"));
  const controls = /** @type {HTMLElement[]} */ (form ? [...unshadowed(form).elements] : []);
  controls.find((control) => control.matches(":enabled:not(fieldset)") && control.checkVisibility())?.focus();
}
