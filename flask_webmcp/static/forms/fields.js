// Reads and writes a form's fields.
//
// A field is the list of controls that share a name, and is one parameter of the tool. Its value is
// the list of texts that it would submit.

import { unshadowed } from "../runtime.js";
import { trimmed } from "./labels.js";

/**
 * An input, select or textarea. Its `type` says which, so it is typed as having the members of all.
 * @typedef {HTMLInputElement & Pick<HTMLSelectElement, "options">} Control
 */
/** @typedef {Control[]} Field */

const WITHOUT_A_VALUE = ["button", "fieldset", "file", "image", "output", "reset", "submit"];
const NEVER_READONLY = [...WITHOUT_A_VALUE, "checkbox", "color", "hidden", "radio", "range"];

/** @param {Control} control */
export const isCheckable = ({ type }) => type === "checkbox" || type === "radio";

/** @type {(one: string[], other: string[]) => boolean} */
export const areEqual = (one, other) => JSON.stringify(one.toSorted()) === JSON.stringify(other.toSorted());

/**
 * Return every control of a form, whether or not an agent can set it.
 * @param {HTMLFormElement} form
 */
export const controlsOf = (form) => /** @type {Control[]} */ ([...unshadowed(form).elements]);

/**
 * Return the fields that an agent can set now, by name. The rules are those of the server's scanner.
 * @param {HTMLFormElement} form
 * @returns {Map<string, Field>}
 */
export function fieldsOf(form) {
  const usable = controlsOf(form).filter(
    (control) =>
      control.matches("button, fieldset, input, output, select, textarea") &&
      !control.matches(":disabled:not(fieldset)") &&
      (!control.readOnly || NEVER_READONLY.includes(control.type)),
  );
  const groups = Map.groupBy(usable, (control) => trimmed(control.name));
  return new Map([...groups].filter(([name, field]) => name && isSettable(field)));
}

/** @param {Field} field */
function isSettable([first, ...others]) {
  if (others.length) return isCheckable(first) && others.every(({ type }) => type === first.type);
  if (first.type === "hidden") return Boolean(first.getAttribute("toolparamdescription"));
  return !WITHOUT_A_VALUE.includes(first.type);
}

/**
 * Return the JSON type of a field's parameter, or "password" for a string that must be masked.
 * @param {Field} field
 */
export function kindOf(field) {
  const [{ type }] = field;
  if (type === "checkbox") return field.length > 1 ? "array" : "boolean";
  if (type === "select-multiple") return "array";
  if (type === "number" || type === "range") return "number";
  return type === "password" ? "password" : "string";
}

/**
 * Return a field's options, radio buttons or checkboxes, or null if its value is typed.
 * @param {Field} field
 * @returns {(Control | HTMLOptionElement)[] | null}
 */
export function choicesOf(field) {
  if (field[0].options) return [...field[0].options];
  return isCheckable(field[0]) ? field : null;
}

/**
 * Return a field's present value.
 * @param {Field} field
 * @returns {string[]}
 */
export function read(field) {
  const chosen = choicesOf(field)?.filter((choice) => choice.matches(":checked"));
  return (chosen ?? field).map((choice) => choice.value);
}

/**
 * Return the value that the server rendered a field with.
 * @param {Field} field
 */
export function readDefault(field) {
  const form = document.createElement("form");
  const copies = field.map((control) => /** @type {Control} */ (control.cloneNode(true)));
  unshadowed(form).append(...copies);
  unshadowed(form).reset();
  return read(copies);
}

/**
 * Give a field a value, and send the events that the page's scripts would get from a person.
 * @param {Field} field
 * @param {string[]} texts
 */
export function write(field, texts) {
  if (areEqual(read(field), texts)) return;
  const [first] = field;
  if (first.type === "radio") {
    const chosen = field.find((radio) => texts.includes(radio.value));
    if (chosen) change(chosen, { checked: true });
    else for (const radio of field.filter(({ checked }) => checked)) change(radio, { checked: false });
  } else if (first.type === "checkbox") {
    const wrong = field.filter((box) => box.checked !== texts.includes(box.value));
    for (const box of wrong) change(box, { checked: texts.includes(box.value) });
  } else if (first.options) {
    select(first, texts);
    change(first, {});
  } else {
    change(first, { value: texts[0] });
  }
}

/**
 * @param {Control} control
 * @param {string[]} texts
 */
function select(control, texts) {
  const options = [...control.options];
  control.options.selectedIndex = -1;
  for (const text of texts) {
    const matching = options.filter((option) => option.value === text);
    const option = matching.find((each) => each.matches(":enabled")) ?? matching[0];
    if (option) option.selected = true;
  }
}

/**
 * @param {Control} control
 * @param {{value?: string, checked?: boolean}} properties
 */
function change(control, properties) {
  // React puts setters of its own on a control, and ignores a change that was made through them.
  Object.assign(unshadowed(control), properties);
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Return each field's present value, by name.
 * @param {HTMLFormElement} form
 */
export const valuesOf = (form) => new Map([...fieldsOf(form)].map(([name, field]) => [name, read(field)]));

/**
 * Return the form's present value as text, to tell whether it has changed.
 * @param {HTMLFormElement} form
 */
export function snapshotOf(form) {
  return JSON.stringify([...valuesOf(form)]);
}
