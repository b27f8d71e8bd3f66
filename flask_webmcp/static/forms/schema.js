// Writes a form's input schema, and keeps it from changing without end.
//
// ChatGPT's browser turns every tool off after ten changes to the list. A select whose options depend
// on another's, or a field that a checkbox enables, would get there. So a parameter that keeps changing
// is listed from then on by its type alone. Its value is still checked at each call.

import { controlsOf } from "./fields.js";
import { trimmed } from "./labels.js";

/** @typedef {import("./parameters.js").Parameter} Parameter */

const MAX_CHANGES_FOLLOWED = 3;
const UNLISTED_NOTE = "Give a choice's label or its value.";
const CHANGING_NOTE = "It depends on the other values.";

export class Schema {
  /**
   * Each parameter that the form has had: as it last was, its rules now as JSON, and how often they and
   * its description have changed.
   * @type {Map<string, {parameter: Parameter, rules: string, changes: number, rewordings: number}>}
   */
  #history = new Map();

  /**
   * Take in the form's present parameters, and return its schema.
   * @param {HTMLFormElement} form
   * @param {Map<string, Parameter>} present
   */
  update(form, present) {
    // A field that is disabled for now still has its name in the form.
    const names = new Set([...present.keys(), ...controlsOf(form).map((control) => trimmed(control.name))]);
    for (const name of names) this.#record(name, present.get(name));
    const listed = [...this.#history].flatMap(([name, { parameter, changes }]) => {
      if (changes > MAX_CHANGES_FOLLOWED && names.has(name)) return [{ name, ...loosened(parameter) }];
      return present.has(name) ? [{ name, ...parameter }] : [];
    });
    return {
      type: "object",
      properties: Object.fromEntries(listed.map((parameter) => [parameter.name, propertyOf(parameter)])),
      required: listed.filter(({ required }) => required).map(({ name }) => name),
    };
  }

  /**
   * @param {string} name
   * @param {Parameter | undefined} present
   */
  #record(name, present) {
    const earlier = this.#history.get(name);
    const parameter = present ?? earlier?.parameter;
    if (!parameter) return;
    const rules = JSON.stringify([present?.values, present?.required]);
    const changes = earlier ? earlier.changes + Number(rules !== earlier.rules) : 0;
    const rewordings = earlier ? earlier.rewordings + Number(parameter.description !== earlier.parameter.description) : 0;
    // A label may hold a count of the characters that are left.
    const { description } = earlier && rewordings > MAX_CHANGES_FOLLOWED ? earlier.parameter : parameter;
    this.#history.set(name, { parameter: { ...parameter, description }, rules, changes, rewordings });
  }
}

/**
 * @param {Parameter} parameter
 * @returns {Parameter}
 */
function loosened({ values: { type, format, items }, description, choices }) {
  return {
    values: { type, format, items: items && { type: items.type } },
    description: withNote(description, CHANGING_NOTE),
    required: false,
    choices: choices && "unlisted",
  };
}

/** @param {Parameter} parameter */
function propertyOf({ values, description, choices }) {
  const text = choices === "unlisted" ? withNote(description, UNLISTED_NOTE) : description;
  return text ? { ...values, description: text } : values;
}

/** @type {(description: string, note: string) => string} */
const withNote = (description, note) => (description ? `${description} (${note})` : note);
