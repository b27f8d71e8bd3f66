// Finds the choice that an agent means, by its value or its label. _html/choices.py has the same rules.

import { choicesOf } from "./fields.js";
import { labelOf } from "./labels.js";

/** @typedef {import("./fields.js").Control} Control */
/** The label of each choice, by its value. @typedef {Map<string, string>} Options */

const MAX_COMPARED_LENGTH = 100;

/** @param {string} text */
const collapsed = (text) => text.trim().replace(/\s+/g, " ");
/** @param {string} text */
const folded = (text) => collapsed(text).toLowerCase();

/**
 * Return whether a label says something that its value does not.
 * @param {[string, string]} option
 */
export const addsToValue = ([value, label]) => label !== "" && folded(label) !== folded(value);

/**
 * Return the choices that can be made, or null if the field's value is typed.
 * @param {import("./fields.js").Field} field
 * @param {(control: Control) => string} [labelFor]
 * @returns {Options | null}
 */
export function optionsOf(field, labelFor = (control) => labelOf(control.labels ?? [])) {
  const choices = choicesOf(field)?.filter((choice) => choice.matches(":enabled"));
  const textOf = (/** @type {Control | HTMLOptionElement} */ choice) =>
    choice instanceof HTMLOptionElement ? choice.getAttribute("label") || (choice.textContent ?? "") : labelFor(choice) || choice.value;
  return choices ? new Map(choices.map((choice) => [choice.value, collapsed(textOf(choice))])) : null;
}

/**
 * Return the values of the choices that have this text as their value or label.
 * @param {string} text
 * @param {Options} options
 */
export function matching(text, options) {
  if (options.has(text)) return [text];
  const wanted = folded(text);
  const values = [...options.keys()];
  const byLabel = values.filter((value) => folded(options.get(value) ?? "") === wanted);
  return byLabel.length ? byLabel : values.filter((value) => folded(value) === wanted);
}

/**
 * Return the choices with those most like the text first.
 * @param {string} text
 * @param {Options} options
 */
export function byLikeness(text, options) {
  const wanted = triplesOf(text);
  const shared = (/** @type {string} */ other) => [...triplesOf(other)].filter((triple) => wanted.has(triple)).length;
  const likeness = new Map([...options].map(([value, label]) => [value, shared(`${label} ${value}`)]));
  return [...options].toSorted(([one], [other]) => (likeness.get(other) ?? 0) - (likeness.get(one) ?? 0));
}

/**
 * Return each run of three characters, without accents, case or punctuation.
 * @param {string} text
 */
function triplesOf(text) {
  const plain = [...text].slice(0, MAX_COMPARED_LENGTH).join("").normalize("NFKD").replace(/\p{M}/gu, "");
  const characters = [...`  ${plain.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `];
  return new Set(characters.slice(2).map((_, index) => characters.slice(index, index + 3).join("")));
}
