// Shows the person that a form waits for them, or that sending it did not work.

import { wordsFor } from "../confirm/words.js";
import { safeDocument, unshadowed } from "../runtime.js";

// The rules have no specificity, so any rule of the page wins. An adopted sheet needs nothing from the
// Content Security Policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  :where(form[data-webmcp-filled]) { outline: 3px dashed Highlight; outline-offset: 4px; }
  :where([data-webmcp-form-notice]) {
    grid-column: 1 / -1; margin-block: 0.75rem; padding: 0.75rem; border: 2px solid; border-radius: 0.5rem;
  }
`);

/** @type {WeakMap<HTMLFormElement, HTMLElement>} */
const notices = new WeakMap();

function adoptStyles() {
  if (!safeDocument.adoptedStyleSheets.includes(sheet)) safeDocument.adoptedStyleSheets.push(sheet);
}

/**
 * @param {HTMLFormElement} form
 * @param {boolean} isFilled
 */
export function markAsFilled(form, isFilled) {
  adoptStyles();
  unshadowed(form).toggleAttribute("data-webmcp-filled", isFilled);
}

/**
 * Add a sentence to the end of a form, in the page's language if we have it.
 * @param {HTMLFormElement} form
 * @param {"formFailed" | "formUnanswered"} sentence
 */
export function showNotice(form, sentence) {
  const words = wordsFor(unshadowed(form).closest("[lang]")?.getAttribute("lang") ?? undefined);
  const properties = { role: "alert", lang: words.language, dir: "auto", textContent: words[sentence] };
  const notice = Object.assign(safeDocument.createElement("p"), properties);
  notice.setAttribute("data-webmcp-form-notice", "");
  // This keeps it out of the snapshots that Turbo restores on Back.
  notice.setAttribute("data-turbo-temporary", "");

  adoptStyles();
  removeNotice(form);
  notices.set(form, notice);
  unshadowed(form).append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLFormElement} form */
export function removeNotice(form) {
  notices.get(form)?.remove();
}
