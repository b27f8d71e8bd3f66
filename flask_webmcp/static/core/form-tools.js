// Takes the names of the page's annotated forms from the browser, so that our tools can have them.
//
// Chromium's own form tool cannot give a true answer. It never shows the page the agent's input, it
// silently replaces a value that a slider or a colour input cannot hold, and it reports "cancelled"
// if a script changes the form during the call, even while the POST runs.
//
// A name belongs to whoever registers it first. Chromium drops its tool at once when the form leaves
// the page or loses its description, and registers it again only in a later task. In between, the name
// is free. The form ends up as the page wrote it, which the page's scripts and Lighthouse count on.

import { safeDocument, unshadowed } from "./dom.js";

const DESCRIPTION = "tooldescription";

/** The descriptions that are off their forms for a moment. @type {WeakMap<Element, string>} */
const setAside = new WeakMap();
/** @type {WeakSet<Element>} */
const movedForms = new WeakSet();

export const browserHasFormTools = () => CSS.supports("selector(:tool-form-active)");

/** @param {Element} form */
export const toolNameOf = (form) => unshadowed(form).getAttribute("toolname") ?? "";

/** @param {Element} form */
export const descriptionOf = (form) => setAside.get(form) ?? unshadowed(form).getAttribute(DESCRIPTION);

/** Return the forms that have both a name and a description. */
export function annotatedForms() {
  const forms = /** @type {NodeListOf<HTMLFormElement>} */ (safeDocument.querySelectorAll("form[toolname]"));
  return [...forms].filter((form) => descriptionOf(form) !== null);
}

/**
 * Register a tool under a name that the browser has given to a form's own tool.
 * @param {string} name
 * @param {() => Promise<unknown>} register
 */
export async function takeName(name, register) {
  const forms = annotatedForms().filter((form) => toolNameOf(form) === name);
  const undescribed = forms.filter((form) => !moveInPlace(form));
  for (const form of undescribed) {
    setAside.set(form, descriptionOf(form) ?? "");
    unshadowed(form).removeAttribute(DESCRIPTION);
  }
  // A polyfill frees the name in a mutation observer, which runs before this continues.
  await Promise.resolve();
  const registering = register();
  for (const form of undescribed) {
    unshadowed(form).setAttribute(DESCRIPTION, descriptionOf(form) ?? "");
    setAside.delete(form);
  }
  return registering;
}

/**
 * Move a form to where it is, which keeps its state and its focus. Unlike a missing description, this
 * is no fault to DevTools and Lighthouse.
 * @param {HTMLFormElement} element
 * @returns {boolean} False if the move would not help, or could change the page.
 */
function moveInPlace(element) {
  const form = unshadowed(element);
  // Misnested markup would lose its controls, and a custom element would set itself up again.
  const isMisnested = [...form.elements].some((control) => !form.contains(control) && !control.hasAttribute("form"));
  const elements = [form, ...form.querySelectorAll("*")];
  const hasCustom = elements.some((each) => each.localName.includes("-") || each.hasAttribute("is"));
  if (!browserHasFormTools() || isMisnested || hasCustom || movedForms.has(element)) return false;
  movedForms.add(element);
  unshadowed(/** @type {Json} */ (form.parentNode)).moveBefore(element, form.nextSibling);
  return true;
}
