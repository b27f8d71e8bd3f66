// Checks a filled form against its HTML constraints, such as `required`, `pattern` and `max`.
//
// The browser decides what is valid. The messages are ours, because the browser's are written for a
// person and in their language. ToolClient has the same ones, in _html/constraints.py.

import { controlsOf, fieldsOf } from "./fields.js";
import { hasAutosubmit, settingOf, submitButtonOf } from "./form.js";
import { trimmed } from "./labels.js";

/** @typedef {import("./fields.js").Control} Control */

/** For each type that has steps: the default step, and its unit. @type {Record<string, [number, string]>} */
const STEPS = {
  date: [1, " days"],
  "datetime-local": [60, " seconds"],
  month: [1, " months"],
  number: [1, ""],
  time: [60, " seconds"],
  week: [1, " weeks"],
};

/**
 * Return a message for each field that the agent must change.
 * @param {HTMLFormElement} form
 * @param {Set<string>} given The names of the fields that the agent gave.
 * @returns {Map<string, string>}
 */
export function brokenConstraints(form, given) {
  return faultsOf(hasAutosubmit(form) ? checkedOnSubmit(form) : checkedBeforeReview(form, given));
}

/**
 * Return a message for each of these controls that is not valid, by its name.
 * @param {Control[]} controls
 */
export function faultsOf(controls) {
  const invalid = controls.filter((control) => control.willValidate && !control.validity.valid);
  return new Map(invalid.map((control) => [trimmed(control.name), messageFor(control)]));
}

/**
 * With `novalidate`, the server does the checking, and the agent gets its answer at once.
 * @param {HTMLFormElement} form
 */
function checkedOnSubmit(form) {
  return settingOf(form, submitButtonOf(form), "novalidate") === null ? controlsOf(form) : [];
}

/**
 * The person should not be asked to send what is sure to be refused. Passwords and files are theirs to add.
 * @param {HTMLFormElement} form
 * @param {Set<string>} given
 */
function checkedBeforeReview(form, given) {
  return [...fieldsOf(form)].flatMap(([name, field]) =>
    given.has(name) ? field : field.filter((control) => control.validity.valueMissing && control.type !== "password"),
  );
}

/** @param {Control} control */
function messageFor(control) {
  const { type, validity } = control;
  if (validity.valueMissing && type === "file") return "Ask the person to choose a file: it is required.";
  if (validity.valueMissing) return "Give a value: it is required.";
  if (validity.typeMismatch) return type === "email" ? "Give an email address." : "Give a full URL.";
  if (validity.patternMismatch) return `Give text that matches ${control.pattern}.`;
  if (validity.rangeUnderflow) return `Give at least ${control.min}.`;
  if (validity.rangeOverflow) return `Give at most ${control.max}.`;
  if (validity.stepMismatch) return stepMessage(control);
  return control.validationMessage;
}

/** @param {Control} control */
function stepMessage({ type, step, min, defaultValue }) {
  const [defaultStep, unit] = STEPS[type];
  const start = min || defaultValue;
  return `Give a value in steps of ${Number(step) > 0 ? step : defaultStep}${unit}${start && ` from ${start}`}.`;
}
