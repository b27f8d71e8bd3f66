// Writes an agent's input into a form, and can take it out again.

import { brokenConstraints } from "./constraints.js";
import { areEqual, choicesOf, fieldsOf, read, write } from "./fields.js";
import { leftoversOf, setLeftovers } from "./leftovers.js";
import { Refusal, textsFor } from "./values.js";

/** @typedef {import("./fields.js").Field} Field */

/**
 * A page's script may answer one value by enabling, adding or emptying other fields. So the input is
 * written again until that changes nothing, but at most this often.
 */
const MAX_PASSES = 4;

/** One call's changes to a form. */
export class Filling {
  /** What is wrong with the input, by parameter. @type {Map<string, string>} */
  faults = new Map();

  #form;
  /** @type {Map<string, unknown>} */
  #input = new Map();
  #earlierLeftovers;
  /** Each field that this call set, with its value from before. @type {Map<string, string[]>} */
  #before = new Map();
  /** The same fields, with their values when the filling was done. @type {Map<string, string[]>} */
  #after = new Map();

  /**
   * Fill the form in.
   * @param {HTMLFormElement} form
   * @param {Json} input A parameter that is null counts as omitted.
   */
  constructor(form, input) {
    this.#form = form;
    this.#earlierLeftovers = leftoversOf(form);
    for (const [name, value] of Object.entries(input)) {
      if (value !== null && value !== undefined) this.#input.set(name, value);
    }

    for (const [name, field] of fieldsOf(form)) {
      const leftover = this.#earlierLeftovers.get(name);
      if (leftover && !this.#input.has(name)) this.#write(name, field, leftover.original);
    }
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      if (!this.#writeInput()) break;
    }
    this.#recordValues();
    this.#findFaults();
  }

  /** The names of the fields that the agent gave. */
  get given() {
    return new Set(this.#input.keys());
  }

  /** Put back what the fields held before, except in those that the person has edited since. */
  undo() {
    const fields = fieldsOf(this.#form);
    for (const [name, before] of [...this.#before].toReversed()) {
      const field = fields.get(name);
      if (field && areEqual(read(field), this.#after.get(name) ?? [])) write(field, before);
    }
    setLeftovers(this.#form, this.#earlierLeftovers);
  }

  /** Write every value that its field can take, and return whether any field changed. */
  #writeInput() {
    let changed = false;
    this.faults.clear();
    for (const [name, field] of fieldsOf(this.#form)) {
      if (!this.#input.has(name)) continue;
      try {
        changed = this.#write(name, field, textsFor(field, this.#input.get(name))) || changed;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.faults.set(name, error.message);
      }
    }
    return changed;
  }

  /**
   * @param {string} name
   * @param {Field} field
   * @param {string[]} texts
   * @returns {boolean} Whether the field changed. A script may reformat a value, or put the old one back.
   */
  #write(name, field, texts) {
    const before = read(field);
    if (!this.#before.has(name)) this.#before.set(name, before);
    write(field, texts);
    return !areEqual(read(field), before);
  }

  #recordValues() {
    /** @type {import("./leftovers.js").Leftovers} */
    const leftovers = new Map();
    for (const [name, field] of fieldsOf(this.#form)) {
      const before = this.#before.get(name);
      if (!before) continue;
      this.#after.set(name, read(field));
      const original = this.#earlierLeftovers.get(name)?.original ?? before;
      if (this.#input.has(name)) leftovers.set(name, { left: read(field), original });
    }
    setLeftovers(this.#form, leftovers);
  }

  #findFaults() {
    const fields = fieldsOf(this.#form);
    for (const [name, value] of this.#input) {
      const field = fields.get(name);
      if (!field) this.faults.set(name, noSuchParameter([...fields.keys()]));
      else if (!this.faults.has(name) && !holds(field, value)) this.faults.set(name, NOT_KEPT);
    }
    for (const [name, message] of brokenConstraints(this.#form, this.given)) {
      if (!this.faults.has(name)) this.faults.set(name, message);
    }
  }
}

const NOT_KEPT = "Give another value: the page's script removed this one.";

/** @param {string[]} names */
function noSuchParameter(names) {
  return `There is no such parameter. ${names.length ? `The parameters are ${names.join(", ")}.` : "The form has none."}`;
}

/**
 * Return whether a field has kept a value. A script may reformat text, as a telephone mask does.
 * @param {Field} field
 * @param {unknown} value
 */
function holds(field, value) {
  try {
    const texts = textsFor(field, value);
    return choicesOf(field) ? areEqual(read(field), texts) : read(field)[0] !== "" || !texts[0].trim();
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}
