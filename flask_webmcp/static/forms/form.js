// Reads what a form's markup says about its tool.
//
// A field can have any name, and it hides the form's property of that name. So a form's properties
// and methods are always reached through `unshadowed`.

import { annotatedForms, safeDocument, toolNameOf, unshadowed } from "../runtime.js";

/** @typedef {HTMLButtonElement | HTMLInputElement} Button */

/**
 * Return the form behind a tool. If several forms have the name, it is the first with a description.
 * @param {string} name
 * @returns {HTMLFormElement | null}
 */
export function formNamed(name) {
  return annotatedForms().find((form) => toolNameOf(form) === name) ?? null;
}

/** @param {HTMLFormElement} form */
export const hasAutosubmit = (form) => unshadowed(form).hasAttribute("toolautosubmit");

/** @param {HTMLFormElement} form */
export function submitButtonsOf(form) {
  // A form's list of elements leaves out image buttons, so the whole page is searched.
  const candidates = /** @type {NodeListOf<Button>} */ (safeDocument.querySelectorAll("button, input"));
  return [...candidates].filter((button) => button.form === form && ["submit", "image"].includes(button.type));
}

/**
 * Return the button that Enter presses, which is the first. If that is disabled, the next is no
 * substitute: it may be Delete.
 * @param {HTMLFormElement} form
 */
export const submitButtonOf = (form) => submitButtonsOf(form).at(0) ?? null;

/**
 * Return one of the form's attributes, or the button's own version of it. It is null if both lack it.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @param {"action" | "enctype" | "method" | "novalidate" | "target"} name
 */
export function settingOf(form, button, name) {
  return button?.getAttribute(`form${name}`) ?? unshadowed(form).getAttribute(name);
}

/**
 * Return the words that a person reads on a button, or else what it sends.
 * @param {Button} button
 */
export function captionOf(button) {
  const words = [button.ariaLabel, button.innerText, button.getAttribute("alt"), button.title, button.value, button.name];
  return words.map((each) => each?.trim()).find(Boolean) ?? "";
}
