// Remembers which values an agent left in a form, so that they do not slip into its next call.
//
// The values stay in view, because the person should see what was sent. When the next call omits
// such a field, it goes back to the value that the page or the person gave it.

import { StoredValue, toolNameOf } from "../runtime.js";
import { areEqual, fieldsOf, read, readDefault, write } from "./fields.js";
import { trimmed } from "./labels.js";

/**
 * @typedef {object} Leftover
 * @property {string[]} left The value that the agent left.
 * @property {string[]} original The value from before any agent came.
 */
/** @typedef {Map<string, Leftover>} Leftovers */

/** @type {WeakMap<HTMLFormElement, Leftovers>} */
const leftoversByForm = new WeakMap();

/** @param {HTMLFormElement} form */
const storageFor = (form) => new StoredValue(`webmcp:form:${toolNameOf(form)}`);

/** @param {import("./fields.js").Field} field */
const isUnreadable = ([{ type }]) => type === "hidden" || type === "password";

/**
 * Return the fields that still hold an agent's value, by name.
 * @param {HTMLFormElement} form
 * @returns {Leftovers}
 */
export function leftoversOf(form) {
  const known = leftoversByForm.get(form) ?? echoedInto(form);
  /** @type {Leftovers} */
  const leftovers = new Map();
  for (const [name, field] of fieldsOf(form)) {
    const leftover = known.get(name);
    if (leftover && areEqual(read(field), leftover.left)) leftovers.set(name, leftover);
  }
  return leftovers;
}

/**
 * @param {HTMLFormElement} form
 * @param {Leftovers} leftovers
 */
export function setLeftovers(form, leftovers) {
  leftoversByForm.set(form, leftovers);
}

/**
 * Take out at once the leftovers that the person cannot read, and so might send unawares.
 * @param {HTMLFormElement} form
 */
export function removeUnreadableLeftovers(form) {
  const leftovers = leftoversOf(form);
  for (const [name, field] of fieldsOf(form)) {
    const leftover = leftovers.get(name);
    if (leftover && isUnreadable(field)) write(field, leftover.original);
  }
}

/**
 * Note the pages on which the server will render the form with the agent's values in it.
 * @param {HTMLFormElement} form
 * @param {string[]} urls
 */
export function expectEchoAt(form, urls) {
  const leftovers = leftoversOf(form);
  const originals = [...fieldsOf(form)]
    .filter(([name, field]) => urls.length && leftovers.has(name) && !isUnreadable(field))
    .map(([name]) => [name, leftovers.get(name)?.original]);
  storageFor(form).write({ urls, originals });
}

/**
 * Return the leftovers that came into this page from a call on the last one.
 * @param {HTMLFormElement} form
 * @returns {Leftovers}
 */
function echoedInto(form) {
  const stored = storageFor(form).read();
  const originals = new Map(stored?.urls.includes(location.href) ? stored.originals : []);
  const echoed = [...fieldsOf(form)].filter(([name]) => originals.has(name));
  return new Map(echoed.map(([name, field]) => [name, { left: readDefault(field), original: originals.get(name) }]));
}

/**
 * A field that the person edits is theirs, even if they type what the agent had left in it.
 * @param {Event} event
 */
function noteEdit({ isTrusted, target }) {
  const { form, name } = /** @type {import("./fields.js").Control} */ (target);
  if (!isTrusted || !(form instanceof HTMLFormElement) || !toolNameOf(form)) return;
  const leftovers = leftoversByForm.get(form) ?? echoedInto(form);
  leftovers.delete(trimmed(name));
  setLeftovers(form, leftovers);
}

addEventListener("input", noteEdit, true);
