// One parameter in a tool's input form.

import { element } from "../common/dom.js";
import { asText, parseJson } from "../common/json.js";

/** @type {Record<string, string>} */
const HINTS = {
  date: "YYYY-MM-DD",
  time: "HH:MM",
  "date-time": "YYYY-MM-DDTHH:MM",
  array: '["…"]',
  object: '{"name": "…"}',
};

export class Field {
  #schema;
  /** @type {unknown[] | undefined} */
  #choices;
  #control;
  #problem = element("small", { className: "problem", dir: "auto" });

  /**
   * @param {string} name
   * @param {Json} schema
   * @param {boolean} isRequired
   */
  constructor(name, schema, isRequired) {
    this.name = name;
    this.#schema = schema;
    this.#choices = choicesIn(schema);
    this.#control = this.#createControl();
    this.#control.name = name;

    const description = element("small", { dir: "auto" }, schema.description ?? "");
    this.#control.ariaDescribedByElements = [this.#problem, description];
    const title = [element("code", {}, name), isRequired ? " (required)" : ""];
    const label = element("label", {}, ...title, this.#control);
    this.element = element("div", { className: "field" }, label, this.#problem, description);
  }

  /** @returns {unknown} The value to send, or undefined if the field is empty. */
  read() {
    const text = this.#control.value;
    if (text === "") return undefined;
    if (this.#choices) return this.#choices.find((choice) => asText(choice) === text);
    if (this.#schema.type === "string") return text;
    try {
      return parseJson(text);
    } catch {
      return text;
    }
  }

  /**
   * Show a value. If the field would read back as something else, it is left empty.
   * @param {unknown} value
   * @returns {boolean} Whether the field now holds exactly that value.
   */
  write(value) {
    this.#control.value = value === undefined ? "" : asText(value);
    const isExact = JSON.stringify(this.read()) === JSON.stringify(value);
    if (!isExact) this.#control.value = "";
    return isExact;
  }

  /** @param {string} problem What is wrong with the value. Empty text removes the mark. */
  mark(problem) {
    this.#problem.textContent = problem;
    this.#control.ariaInvalid = problem ? "true" : null;
  }

  #createControl() {
    const { type, format, default: fallback } = this.#schema;
    const defaultText = fallback === undefined || fallback === null ? "" : asText(fallback);
    if (this.#choices) {
      const blank = element("option", { value: "" }, defaultText && `(${defaultText})`);
      const labelAt = (/** @type {number} */ index) => this.#schema.anyOf?.[index].title;
      const options = this.#choices.map(asText).map((value, index) => element("option", { value }, labelAt(index) ?? value));
      return element("select", {}, blank, ...options);
    }

    const placeholder = defaultText || (HINTS[format ?? type] ?? "");
    if (type === "array" || type === "object") {
      return element("textarea", { rows: 2, placeholder, spellcheck: false });
    }
    // Dates and numbers get a text box too. The browser's own controls for them report a value
    // that they cannot parse as empty, and the call would then run without it.
    const inputType = format === "password" ? "password" : "text";
    return element("input", { type: inputType, placeholder, dir: "auto", autocomplete: "off" });
  }
}

/**
 * @param {Json} schema A form's choices that have labels are listed under `anyOf`.
 * @returns {unknown[] | undefined}
 */
function choicesIn({ type, enum: values, anyOf }) {
  if (type === "boolean") return values ?? [true, false];
  const constants = anyOf?.map((/** @type {Json} */ choice) => choice.const);
  return values ?? (constants?.includes(undefined) ? undefined : constants);
}
