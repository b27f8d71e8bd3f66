// Reads, writes and checks a form's fields. A field is the controls that share a name, and its
// value is the list of texts that it would submit.

/** @typedef {any[]} Field */

const VALUELESS = ["button", "fieldset", "file", "image", "output", "reset", "submit"];
const NEVER_READONLY = [...VALUELESS, "checkbox", "color", "hidden", "radio", "range"];
const FORMATS = {
  color: "a colour as #rrggbb",
  date: "a date as YYYY-MM-DD",
  "datetime-local": "a date and time as YYYY-MM-DDTHH:MM",
  month: "a month as YYYY-MM",
  number: "a number",
  range: "a number that the slider can take",
  time: "a time as HH:MM",
  week: "a week as YYYY-Www",
};

/** @type {(control: any) => boolean} */
const isCheckable = ({ type }) => type === "checkbox" || type === "radio";

/** The options, radio buttons or checkboxes to choose from. @type {(field: Field) => any[] | null} */
const choicesOf = (field) =>
  field[0].options ? [...field[0].options] : isCheckable(field[0]) ? field : null;

/** The property that says if a choice is made. @type {(field: Field, ofDefault: boolean) => string} */
const flagOf = ([{ options }], ofDefault) =>
  ofDefault ? (options ? "defaultSelected" : "defaultChecked") : options ? "selected" : "checked";

/**
 * The fields that Chromium lets an agent set.
 * @param {HTMLFormElement} form
 * @returns {Map<string, Field>}
 */
export function fieldsOf(form) {
  const usable = [...form.elements].filter(
    (control) =>
      control.type &&
      !control.matches(":disabled") &&
      (!control.readOnly || NEVER_READONLY.includes(control.type)),
  );
  const isSettable = ([first, ...others]) => {
    if (others.length) return isCheckable(first) && others.every(({ type }) => type === first.type);
    if (first.type === "hidden") return Boolean(first.getAttribute("toolparamdescription"));
    return !VALUELESS.includes(first.type);
  };
  const groups = Map.groupBy(usable, ({ name }) => name.trim());
  return new Map([...groups].filter(([name, field]) => name && isSettable(field)));
}

/** @type {(field: Field) => "array" | "boolean" | "number" | "password" | "string"} */
export function kindOf(field) {
  const [{ type }] = field;
  if (type === "checkbox") return field.length > 1 ? "array" : "boolean";
  if (type === "select-multiple") return "array";
  if (type === "number" || type === "range") return "number";
  return type === "password" ? type : "string";
}

/** @type {(field: Field, ofDefault?: boolean) => string[]} */
export function read(field, ofDefault = false) {
  const choices = choicesOf(field);
  if (!choices) return [ofDefault ? field[0].defaultValue : field[0].value];
  const chosen = choices.filter((choice) => choice[flagOf(field, ofDefault)]);
  const isDropDown = field[0].type === "select-one" && field[0].size < 2;
  const first = isDropDown ? choices.filter(({ disabled }) => !disabled).slice(0, 1) : [];
  return (chosen.length ? chosen : first).map(({ value }) => value);
}

/** @type {(field: Field, texts: string[], asDefault?: boolean) => void} */
export function write(field, texts, asDefault = false) {
  const choices = choicesOf(field);
  if (!choices) field[0][asDefault ? "defaultValue" : "value"] = texts[0] ?? "";
  for (const choice of choices ?? []) {
    choice[flagOf(field, asDefault)] = texts.includes(choice.value);
  }
}

/** Write a value, and tell the page's scripts of it. @type {(field: Field, texts: string[]) => void} */
export function fill(field, texts) {
  if (String(read(field)) === String(texts)) return;
  write(field, texts);
  const control = field.find(({ checked }) => checked) ?? field[0];
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}

/**
 * Whether nobody has set a field since it was parsed or reset, not even to the value it had. Only
 * such a field follows a change to its default.
 * @param {Field} field
 * @param {string[]} other A value that the field can take and does not have.
 */
export function isPristine(field, other) {
  const [control] = field;
  const choices = choicesOf(field);
  const [live, initial] = choices
    ? [flagOf(field, false), flagOf(field, true)]
    : ["value", "defaultValue"];
  const probed = choices?.find((choice) => choice[live]) ?? choices?.[0] ?? control;
  const [size, before, ownDefault] = [control.getAttribute("size"), probed[live], probed[initial]];
  // A drop-down would choose its first option by itself. A list box does not.
  if (control.options) control.size = 2;
  probed[initial] = before;
  probed[initial] = choices ? !before : (other[0] ?? "");
  const follows = probed[live] !== before;
  probed[initial] = ownDefault;
  if (size === null) control.removeAttribute("size");
  else control.setAttribute("size", size);
  return follows;
}

/** The form's values as an agent writes them. @type {(form: HTMLFormElement) => object} */
export function inputOf(form) {
  const entries = [...fieldsOf(form)].map(([name, field]) => {
    const [texts, kind] = [read(field), kindOf(field)];
    if (kind === "boolean") return [name, texts.length > 0];
    if (!texts.some(Boolean)) return [];
    return [name, { array: texts, number: Number(texts[0]) }[kind] ?? texts[0]];
  });
  return Object.fromEntries(entries.filter((entry) => entry.length));
}

/**
 * An agent's value as a field's texts, or else a message that says how to mend it.
 * @param {Field} field
 * @param {unknown} value
 * @returns {string[] | string}
 */
export function textsFor(field, value) {
  const [[control], kind] = [field, kindOf(field)];
  if (kind === "boolean") {
    const word = String(value).trim().toLowerCase();
    return word === "true" ? [control.value] : word === "false" ? [] : "Give true or false.";
  }
  const items = kind === "array" ? unpacked(value) : [value];
  if (!Array.isArray(items)) return "Give a list.";
  if (items.some((item) => typeof item === "object")) return "Give text or a number.";
  const texts = items.map(String);

  const choices = choicesOf(field);
  if (choices) {
    const known = (text) => choices.some((choice) => choice.value === text);
    return texts.every(known) ? texts : chooseFrom(choices);
  }
  if (!(control.type in FORMATS)) {
    const fits = control.type === "textarea" || !/[\r\n]/.test(texts[0]);
    return fits ? texts : "Give one line of text.";
  }
  const text = texts[0].trim();
  const { value: kept } = Object.assign(control.cloneNode(), { value: text });
  const survives = { range: Number(kept) === Number(text), color: kept === text.toLowerCase() };
  return (survives[control.type] ?? (kept || !text)) ? [kept] : `Give ${FORMATS[control.type]}.`;
}

/**
 * What is wrong with a form, by field. A browser checks lengths and disabled options only as a
 * person types and chooses, so those are checked here for what the agent gave.
 * @param {HTMLFormElement} form
 * @param {Iterable<string>} given The names that the agent gave.
 * @param {boolean} whole Also check the rest of the form, as submitting it does.
 * @returns {Map<string, string>}
 */
export function faultsOf(form, given, whole) {
  const fields = fieldsOf(form);
  const filled = [...given].flatMap((name) => fields.get(name) ?? []);
  const faults = new Map();
  for (const control of form.hasAttribute("novalidate") ? [] : whole ? form.elements : filled) {
    if (control.willValidate && !control.validity.valid) {
      faults.set(control.name.trim(), control.validationMessage);
    }
  }
  for (const { name, type, value, maxLength, minLength, options, selectedOptions } of filled) {
    const note = (message) => faults.set(name.trim(), message);
    if (options && [...selectedOptions].some(isOff)) note(chooseFrom([...options]));
    if (options || type in FORMATS || isCheckable({ type })) continue;
    if (maxLength >= 0 && value.length > maxLength) note(`Give at most ${maxLength} characters.`);
    if (value && value.length < minLength) note(`Give at least ${minLength} characters.`);
  }
  return faults;
}

/** @type {(choice: any) => boolean} */
const isOff = (choice) => choice.disabled || choice.parentElement.matches("optgroup[disabled]");

/** @type {(choices: any[]) => string} */
function chooseFrom(choices) {
  const values = choices.filter((choice) => !isOff(choice)).map(({ value }) => `'${value}'`);
  return `Give one of: ${values.slice(0, 30).join(", ")}${values.length > 30 ? ", …" : "."}`;
}

/** Agents often send a list as a JSON string. @type {(value: unknown) => unknown} */
function unpacked(value) {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}
