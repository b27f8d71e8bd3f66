// Writes an agent's input into a form, and can take it out again.

import { brokenConstraints } from "./constraints.js";
import { areEqual, choicesOf, fieldsOf, read, valuesOf, write } from "./fields.js";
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
  /** Each field's value from before. A script may change any in answer to another. @type {Map<string, string[]>} */
  #before;
  /** Each field's value when the filling was done. @type {Map<string, string[]>} */
  #after = new Map();
  /** The options that were selected then. @type {Map<string, HTMLOptionElement[]>} */
  #chosen = new Map();
  /** The names of the selects, radio buttons and checkboxes that have changed. @type {Set<string>} */
  #changedChoices = new Set();
  #restorations = 0;

  /**
   * Fill the form in.
   * @param {HTMLFormElement} form
   * @param {Json} input A parameter that is null counts as omitted.
   */
  constructor(form, input) {
    this.#form = form;
    this.#earlierLeftovers = leftoversOf(form);
    this.#before = valuesOf(form);
    for (const [name, value] of Object.entries(input)) {
      if (value !== null && value !== undefined) this.#input.set(name, value);
    }

    for (const [name, field] of fieldsOf(form)) {
      const leftover = this.#earlierLeftovers.get(name);
      if (leftover && !this.#input.has(name)) this.#write(name, field, leftover.original);
    }
    this.writeAgain();
  }

  /** The names of the fields that the agent gave. */
  get given() {
    return new Set(this.#input.keys());
  }

  /** Whether a choice has changed, and the page may yet be fetching a field or an option that the input needs. */
  get mayBeAheadOfPage() {
    const fields = fieldsOf(this.#form);
    const couldAppear = (/** @type {Field | undefined} */ field) => !field || field[0].options;
    return this.#changedChoices.size > 0 && [...this.faults.keys()].some((name) => this.#input.has(name) && couldAppear(fields.get(name)));
  }

  /** Whether the form has a select that may depend on another choice which has changed. */
  get mayHaveOldOptions() {
    const selects = [...fieldsOf(this.#form)].filter(([, field]) => field[0].options);
    return selects.some(([name]) => [...this.#changedChoices].some((changed) => changed !== name));
  }

  /** Write the input into the form as it is now, and find its faults. */
  writeAgain() {
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      if (!this.#writeInput()) break;
    }
    this.#recordValues();
    this.#findFaults();
  }

  /** Write the input again if new options have replaced the agent's choice, and return whether they had. */
  restoreChoices() {
    const changed = [...valuesOf(this.#form)].filter(([name, texts]) => !areEqual(texts, this.#after.get(name) ?? texts));
    const names = changed.map(([name]) => name);
    const hasLostOption = (/** @type {string} */ name) => this.#chosen.get(name)?.some((option) => !option.isConnected);
    // Any other change is someone's edit, and stands.
    const isLoss = names.some((name) => this.#input.has(name)) && names.every(hasLostOption);
    if (!isLoss || ++this.#restorations > MAX_PASSES) return false;
    for (const name of names) this.#changedChoices.add(name);
    this.writeAgain();
    return true;
  }

  /**
   * Put back what the fields held before, except in those that the person has edited since.
   * @returns {() => boolean} Puts back those whose options have come back since, and says whether all have.
   */
  undo() {
    const untouched = [...valuesOf(this.#form)].filter(([name, texts]) => areEqual(texts, this.#after.get(name) ?? []));
    const names = new Set(untouched.map(([name]) => name));
    const putBack = () => {
      const fields = [...fieldsOf(this.#form)].flatMap(([name, field]) => {
        const texts = names.has(name) && this.#before.get(name);
        return texts ? [{ field, texts }] : [];
      });
      for (const { field, texts } of fields) write(field, texts);
      return fields.every(({ field, texts }) => !field[0].options || areEqual(read(field), texts));
    };
    // One field's old value may bring back another's options, wherever the two stand.
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      if (putBack()) break;
    }
    setLeftovers(this.#form, this.#earlierLeftovers);
    return putBack;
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
    const hasChanged = !areEqual(read(field), before);
    if (hasChanged && choicesOf(field)) this.#changedChoices.add(name);
    return hasChanged;
  }

  #recordValues() {
    /** @type {import("./leftovers.js").Leftovers} */
    const leftovers = new Map();
    this.#after = valuesOf(this.#form);
    for (const [name, [{ options }]] of fieldsOf(this.#form)) {
      if (options) this.#chosen.set(name, [...options].filter((option) => option.selected));
    }
    for (const [name, left] of this.#after) {
      const original = this.#earlierLeftovers.get(name)?.original ?? this.#before.get(name);
      if (original && this.#input.has(name)) leftovers.set(name, { left, original });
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
