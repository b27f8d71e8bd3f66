// Knows whether the person has typed something that moving the page would lose.

import { safeDocument, unshadowed } from "./dom.js";

const OUR_OWN_UI = "webmcp-inspector, dialog[data-webmcp-confirm]";

/**
 * Each control that the person has edited and not submitted, with the element that stands for it in
 * the document. The two differ if the control is in a shadow root.
 * @type {Map<HTMLElement, Element>}
 */
const edited = new Map();

export function watchTyping() {
  safeDocument.addEventListener("input", noteEdit, true);
  safeDocument.addEventListener("submit", noteSubmission, true);
}

/** @param {Node} [container] The part of the page that is about to be replaced. */
export function hasUnsavedTyping(container = document) {
  return [...edited].some(
    ([control, element]) => control.isConnected && unshadowed(container).contains(element) && isChanged(control),
  );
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

/**
 * Return whether a control differs from how the server rendered it.
 * @param {HTMLElement} control
 */
function isChanged(control) {
  if (control instanceof HTMLSelectElement) {
    const options = [...control.options];
    // A drop-down list in which no option is marked starts at its first.
    const startsAtFirst = !control.multiple && control.size < 2 && !options.some((option) => option.defaultSelected);
    if (startsAtFirst) return control.selectedIndex > 0;
    return options.some((option) => option.selected !== option.defaultSelected);
  }
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
    return control.checked !== control.defaultChecked;
  }
  if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) {
    return control.value !== control.defaultValue;
  }
  // An element with `contenteditable` has no default to compare with.
  return true;
}
