// Describes a form's fields as parameters. The rules are those of declarative/_scan.py, and the tests
// hold the two equal.

import { safeDocument, unshadowed } from "../runtime.js";
import { addsToValue, optionsOf } from "./choices.js";
import { fieldsOf, kindOf } from "./fields.js";
import { labelOf } from "./labels.js";

/** @typedef {import("./fields.js").Control} Control */
/** @typedef {import("./fields.js").Field} Field */
/**
 * @typedef {object} Parameter
 * @property {Json} values The JSON Schema of what it takes.
 * @property {string} description
 * @property {boolean} required
 * @property {"listed" | "unlisted" | null} choices
 */

/** A longer list is not listed. What the agent gives is matched against it. */
const MAX_CHOICES_IN_A_SCHEMA = 50;

const DATE_NOTE = "Dates MUST be provided in 'YYYY-MM-DD' format.";
const MONTH_PATTERN = "[0-9]{4}-(0[1-9]|1[0-2])";
const TIME_PATTERN = "([01][0-9]|2[0-3]):[0-5][0-9]";
const TYPES_WITH_A_PATTERN = ["email", "hidden", "number", "password", "search", "tel", "text", "url"];

/**
 * @param {HTMLFormElement} form
 * @returns {Map<string, Parameter>}
 */
export function parametersOf(form) {
  // Each control's own `labels` would search the whole page.
  const labels = Map.groupBy(safeDocument.querySelectorAll("label"), (label) => label.control);
  /** @type {(control: Control) => string} */
  const labelFor = (control) => labelOf(labels.get(control) ?? []);
  return new Map([...fieldsOf(form)].map(([name, field]) => [name, parameterOf(form, field, labelFor)]));
}

/**
 * @param {HTMLFormElement} form
 * @param {Field} field
 * @param {(control: Control) => string} labelFor
 * @returns {Parameter}
 */
function parameterOf(form, field, labelFor) {
  const [control] = field;
  const required = field.some((each) => each.hasAttribute("required"));
  let description = field.length > 1 ? groupDescriptionOf(form, field) : ownDescriptionOf(control, labelFor);
  if (control.type === "date") description = description ? `${description} (${DATE_NOTE})` : DATE_NOTE;

  const options = kindOf(field) === "boolean" ? null : optionsOf(field, labelFor);
  if (!options) return { values: { ...typedValuesOf(control), ...patternOf(control) }, description, required, choices: null };

  if (required && control.options) options.delete("");
  const isListed = options.size > 0 && options.size <= MAX_CHOICES_IN_A_SCHEMA;
  const choice = { type: "string", ...(isListed && listOf(options)) };
  const values = kindOf(field) === "array" ? { type: "array", items: choice, uniqueItems: true } : choice;
  return { values, description, required, choices: isListed ? "listed" : "unlisted" };
}

/** @param {Map<string, string>} options */
function listOf(options) {
  if (![...options].some(addsToValue)) return { enum: [...options.keys()] };
  return { anyOf: [...options].map(([value, label]) => ({ const: value, title: label || value })) };
}

/**
 * @param {Control} control
 * @param {(control: Control) => string} labelFor
 */
function ownDescriptionOf(control, labelFor) {
  return control.getAttribute("toolparamdescription") || labelFor(control) || control.getAttribute("aria-description") || "";
}

/**
 * @param {HTMLFormElement} form
 * @param {Field} field
 */
function groupDescriptionOf(form, field) {
  let fieldset = field[0].closest("fieldset");
  while (fieldset && !fieldset.contains(field.at(-1) ?? null)) {
    fieldset = fieldset.parentElement && unshadowed(fieldset.parentElement).closest("fieldset");
  }
  const isAroundTheForm = fieldset?.contains(form) && field.every((control) => unshadowed(form).contains(control));
  // WTForms renders a group with no fieldset, and copies its attributes to each member.
  const [shared, ...others] = new Set(field.map((control) => control.getAttribute("toolparamdescription") ?? ""));
  return (!isAroundTheForm && fieldset?.getAttribute("toolparamdescription")) || (others.length ? "" : shared);
}

/**
 * @param {Control} control
 * @returns {Json}
 */
function typedValuesOf(control) {
  const [minimum, maximum] = [numberIn(control, "min"), numberIn(control, "max")];
  switch (control.type) {
    case "checkbox":
      return { type: "boolean" };
    case "number":
      return { type: "number", minimum, maximum, ...(control.step.toLowerCase() !== "any" && multipleOf(control)) };
    case "range":
      return { type: "number", minimum: minimum ?? 0, maximum: Math.max(minimum ?? 0, maximum ?? 100), ...multipleOf(control) };
    default:
      return { type: "string", format: formatOf(control) };
  }
}

/** @param {Control} control */
function formatOf(control) {
  const step = Math.round(stepOf(control, 60) * 1000) / 1000;
  const seconds = step < 1 ? String.raw`(:[0-5][0-9](\.[0-9]{1,3})?)?` : "(:[0-5][0-9])?";
  const time = step < 60 ? TIME_PATTERN + seconds : TIME_PATTERN;
  /** @type {Record<string, string | undefined>} */
  const formats = {
    color: "^#[0-9a-zA-Z]{6}$",
    date: "date",
    "datetime-local": `^${MONTH_PATTERN}-[0-9]{2}T${time}$`,
    month: `^${MONTH_PATTERN}$`,
    time: `^${time}$`,
    week: "^[0-9]{4}-W(0[1-9]|[1-4][0-9]|5[0-3])$",
  };
  return formats[control.type];
}

/** @param {Control} control */
function patternOf(control) {
  const pattern = control.getAttribute("pattern");
  if (pattern === null || !TYPES_WITH_A_PATTERN.includes(control.type)) return {};
  try {
    RegExp(pattern, "v");
    return { pattern };
  } catch {
    // A browser ignores a pattern that does not compile.
    return {};
  }
}

/** @param {Control} control */
function multipleOf(control) {
  const step = stepOf(control, 1);
  const steps = (numberIn(control, "min") ?? numberIn(control, "value") ?? 0) / step;
  // In binary, 0.3 is not quite a multiple of 0.1.
  return Number.isInteger(Number(steps.toPrecision(15))) ? { multipleOf: step } : {};
}

/**
 * @param {Control} control
 * @param {number} fallback
 */
function stepOf(control, fallback) {
  const step = numberIn(control, "step") ?? 0;
  return step > 0 ? step : fallback;
}

/**
 * @param {Control} control
 * @param {string} attribute
 */
function numberIn(control, attribute) {
  const text = control.getAttribute(attribute) ?? "";
  return /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?(?<!\.)$/i.test(text) && Number.isFinite(Number(text)) ? Number(text) : undefined;
}
