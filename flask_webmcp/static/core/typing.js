// Notes what the person has typed, which moving the page would lose.

import { safeDocument, unshadowed } from "./dom.js";

const OUR_OWN_UI = "webmcp-assistant, webmcp-inspector, dialog[data-webmcp-confirm]";

/**
 * Each control that the person has edited and not submitted, with the element that stands for it in
 * the document. The two differ if the control is in a shadow root.
 * @type {Map<HTMLElement, Element>}
 */
export const edited = new Map();

export function watchTyping() {
  safeDocument.addEventListener("input", noteEdit, true);
  safeDocument.addEventListener("submit", noteSubmission, true);
}

/** @param {Event} event */
function noteEdit(event) {
  const [control] = event.composedPath();
  const { target } = event;
  if (!event.isTrusted || !(control instanceof HTMLElement) || !(target instanceof Element)) return;
  for (const earlier of edited.keys()) {
    if (!earlier.isConnected) edited.delete(earlier);
  }
  if (!unshadowed(target).closest(OUR_OWN_UI)) edited.set(control, target);
}

/** @param {Event} event */
function noteSubmission({ target: form }) {
  for (const [control, element] of edited) {
    const owner = "form" in control && control.form ? control.form : unshadowed(element).closest("form");
    if (owner === form) edited.delete(control);
  }
}
