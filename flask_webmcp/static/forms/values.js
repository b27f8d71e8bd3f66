// Turns an agent's JSON value into a field's value, or refuses it.
//
// A browser replaces a value that a control cannot hold: "banana" becomes black in a colour input,
// and 50 becomes 10 in a slider that ends there. Such values are refused here, before they are written.
// ToolClient applies the same rules, in testing/_filling.py.

import { addsToValue, byLikeness, matching, optionsOf } from "./choices.js";
import { kindOf } from "./fields.js";

/** @typedef {import("./fields.js").Control} Control */

const MAX_CHOICES_LISTED = 30;

/** @type {Record<string, string>} */
const FORMATS = {
  color: "a colour as #rrggbb",
  date: "a date as YYYY-MM-DD",
  "datetime-local": "a date and time as YYYY-MM-DDTHH:MM",
  month: "a month as YYYY-MM",
  number: "a number",
  range: "a number",
  time: "a time as HH:MM",
  week: "a week as YYYY-Www",
};

/** A value that a field cannot take. The message tells the agent what to give instead. */
export class Refusal extends Error {}

/**
 * @param {import("./fields.js").Field} field
 * @param {unknown} value
 * @returns {string[]}
 * @throws {Refusal}
 */
export function textsFor(field, value) {
  const [control] = field;
  const kind = kindOf(field);
  if (kind === "boolean") return toBoolean(value) ? [control.value] : [];

  const texts = kind === "array" ? toList(value).map(toText) : [toText(value)];
  const options = optionsOf(field);
  if (options) return [...new Set(texts.map((text) => toChoice(text, options)))];
  if (control.type in FORMATS) return [toFormatted(control, texts[0])];
  checkText(control, texts[0]);
  return texts;
}

/** @param {unknown} value */
function toBoolean(value) {
  const word = typeof value === "object" ? "" : String(value).trim().toLowerCase();
  if (!["true", "1", "false", "0"].includes(word)) throw new Refusal("Give true or false.");
  return word === "true" || word === "1";
}

/** @param {unknown} value Agents often send a list as a JSON string. */
function toList(value) {
  let list;
  try {
    list = typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    // Text that is not JSON is refused below.
  }
  if (!Array.isArray(list)) throw new Refusal("Give a list.");
  return list;
}

/** @param {unknown} value */
function toText(value) {
  if (typeof value === "object") throw new Refusal("Give text or a number.");
  return String(value);
}

/**
 * @param {string} text
 * @param {import("./choices.js").Options} options
 */
function toChoice(text, options) {
  const found = matching(text, options);
  if (found.length === 1) return found[0];
  if (!options.size) throw new Refusal("The page has nothing to choose for it now.");
  const candidates = found.length ? new Map([...options].filter(([value]) => found.includes(value))) : options;
  const isLong = candidates.size > MAX_CHOICES_LISTED;
  const shown = isLong ? byLikeness(text, candidates).slice(0, MAX_CHOICES_LISTED) : [...candidates];
  const listed = shown.map(([value, label]) => (addsToValue([value, label]) ? `'${value}' (${label})` : `'${value}'`));
  throw new Refusal(`${found.length ? "Several choices fit. " : ""}Give one of: ${listed.join(", ")}${isLong ? ", …" : "."}`);
}

/**
 * A browser enforces lengths only while a person types, so they are checked here.
 * @param {Control} control
 * @param {string} text
 */
function checkText({ type, minLength, maxLength }, text) {
  if (type !== "textarea" && /[\r\n]/.test(text)) throw new Refusal("Give one line of text.");
  const { length } = text.replaceAll("\r\n", "\n");
  if (maxLength >= 0 && length > maxLength) throw new Refusal(`Give at most ${maxLength} characters.`);
  if (length && length < minLength) throw new Refusal(`Give at least ${minLength} characters.`);
}

/**
 * Return a number, date, time or colour as the control holds it.
 * @param {Control} control
 * @param {string} given
 */
function toFormatted(control, given) {
  const text = withAsciiDigits(given.trim());
  const { type } = control;
  const kept = valueKeptBy(type === "range" ? "number" : type, text);
  const isClearing = !text && type !== "range" && type !== "color";
  const isKept = type === "color" ? kept === text.toLowerCase() : kept !== "";
  if (!isKept && !isClearing) throw new Refusal(`Give ${FORMATS[type]}.`);
  return type === "range" ? toSliderValue(control, Number(kept)) : kept;
}

/**
 * @param {string} type
 * @param {string} text
 */
function valueKeptBy(type, text) {
  return Object.assign(document.createElement("input"), { type, value: text }).value;
}

/**
 * @param {Control} slider
 * @param {number} number
 */
function toSliderValue(slider, number) {
  const copy = /** @type {Control} */ (slider.cloneNode());
  copy.value = String(number);
  if (copy.valueAsNumber === number) return copy.value;
  const { min, max, step } = slider;
  const steps = step.toLowerCase() === "any" ? "" : `, in steps of ${step || 1}`;
  throw new Refusal(`Give a number from ${min || 0} to ${max || 100}${steps}.`);
}

/** @param {string} text */
function withAsciiDigits(text) {
  return text.replace(/\p{Nd}/gu, (digit) => {
    // Unicode has each script's digits in a row from zero to nine, and some of the rows adjoin.
    const code = digit.codePointAt(0) ?? 0;
    let zero = code;
    while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
    return String((code - zero) % 10);
  });
}
