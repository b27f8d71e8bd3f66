// Keeps one call's values out of the next, while the person still sees them in the form.
//
// Chromium fills a form without showing the input, and sends no event for a value that a field
// already has. So what a call leaves is made the form's default. At the next call, a field that is
// still pristine was left out, and goes back to the value that it had before any agent came.

import { fieldsOf, fill, isPristine, read, write } from "./fields.js";

/** Field names, each with its value from before the agent. @typedef {Map<string, string[]>} Originals */

/** @type {WeakMap<HTMLFormElement, Originals>} */
const leftovers = new WeakMap();
/** The defaults that `keep` replaced. @type {WeakMap<HTMLFormElement, Originals>} */
const servedDefaults = new WeakMap();
/** What the page began with or the person last gave. @type {WeakMap<HTMLFormElement, Originals>} */
const personal = new WeakMap();
/** The fields that changed in this task, by a hand not yet known. @type {Map<HTMLFormElement, Set<string>>} */
const recent = new Map();
let resetting = false;

/** @type {(form: HTMLFormElement) => string} */
const storageKey = (form) => `webmcp:form:${form.getAttribute("toolname")}`;

/** @type {(store: WeakMap<HTMLFormElement, Originals>, form: HTMLFormElement) => Originals} */
const entryIn = (store, form) => store.get(form) ?? store.set(form, new Map()).get(form);

/** Those of this document, or of the page that led to it. @type {(form: HTMLFormElement) => Originals} */
function leftoversOf(form) {
  if (!leftovers.has(form)) {
    const { urls, originals } = withStorage((storage) => JSON.parse(storage[storageKey(form)])) ?? {};
    leftovers.set(form, new Map(urls?.includes(location.href) ? originals : []));
  }
  return leftovers.get(form);
}

/** A browser may refuse storage. @type {(use: (storage: Storage) => any) => any} */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/**
 * Begin a call that the browser has filled in, and take the last call's values out of it.
 * @param {HTMLFormElement} form
 * @param {boolean} unobserved The filling came before this module did.
 * @returns {Originals} The fields that the agent gave.
 */
export function adopt(form, unobserved) {
  const originals = new Map();
  for (const [name, field] of fieldsOf(form)) {
    const original = originalOf(form, name, field);
    const differs = String(read(field)) !== String(original);
    if (recent.get(form)?.has(name)) originals.set(name, original);
    else if (!differs) continue;
    else if (!leftoversOf(form).has(name)) unobserved && originals.set(name, original);
    else if (isPristine(field, original)) fill(field, original);
    else originals.set(name, original);
  }
  recent.delete(form);
  leftoversOf(form).clear();
  return originals;
}

/**
 * Begin a call by filling the form in.
 * @param {HTMLFormElement} form
 * @param {Map<string, string[]>} values
 * @returns {Originals} The fields that the agent gave.
 */
export function fillIn(form, values) {
  const originals = new Map();
  for (const [name, field] of fieldsOf(form)) {
    const original = leftoversOf(form).get(name) ?? read(field);
    if (values.has(name)) originals.set(name, original);
    fill(field, values.get(name) ?? original);
  }
  recent.delete(form);
  leftoversOf(form).clear();
  return originals;
}

/** End a call that sent nothing. @type {(form: HTMLFormElement, originals: Originals) => void} */
export function undo(form, originals) {
  const fields = fieldsOf(form);
  for (const [name, original] of originals) if (fields.has(name)) fill(fields.get(name), original);
  recent.delete(form);
}

/**
 * End a call whose values stay in the form.
 * @param {HTMLFormElement} form
 * @param {Originals} originals
 * @param {string[] | null} echoes Pages, besides this one, on which the server will write this
 *   call's values into the form. Null if it will not.
 */
export function keep(form, originals, echoes) {
  const fields = fieldsOf(form);
  leftovers.set(form, originals);
  withStorage((storage) => {
    if (!echoes) return storage.removeItem(storageKey(form));
    const seen = [...originals].filter(([name]) => !isUnseen(fields.get(name)));
    storage[storageKey(form)] = JSON.stringify({ urls: [location.href, ...echoes], originals: seen });
  });
}

/** @type {(field?: any[]) => boolean} */
const isUnseen = (field) => ["hidden", "password"].includes(field?.[0].type);

/** Take out at once the leftovers that the person cannot see. @param {HTMLFormElement} form */
export function forgetUnseen(form) {
  const fields = fieldsOf(form);
  undo(form, new Map([...leftoversOf(form)].filter(([name]) => isUnseen(fields.get(name)))));
}

/**
 * Make the leftovers pristine. This resets the form, which would cancel a call in progress.
 * @param {HTMLFormElement} form
 */
export function settle(form) {
  const left = [...fieldsOf(form)].filter(
    ([name, field]) => leftoversOf(form).has(name) && !isUnseen(field),
  );
  if (!left.length) return;
  for (const [name, field] of left) {
    const served = entryIn(servedDefaults, form);
    if (!served.has(name)) served.set(name, read(field, true));
    write(field, read(field), true);
  }
  const others = [...form.elements].filter(
    (control) => !left.some(([, field]) => field.includes(control)),
  );
  const restorers = others.map(restorer);
  resetting = true;
  HTMLFormElement.prototype.reset.call(form);
  resetting = false;
  for (const restore of restorers) restore();
}

/** @type {(control: any) => () => void} */
function restorer(control) {
  if (control.files) {
    const { files, items } = new DataTransfer();
    for (const file of control.files) items.add(file);
    return () => (control.files = files);
  }
  const texts = read([control]);
  return () => String(read([control])) === String(texts) || write([control], texts);
}

/** @type {(form: HTMLFormElement, name: string, field: any[]) => string[]} */
const originalOf = (form, name, field) =>
  leftoversOf(form).get(name) ??
  personal.get(form)?.get(name) ??
  servedDefaults.get(form)?.get(name) ??
  read(field, true);

/** An agent's filling ends in a call within the same task. Any other change is the person's. */
function noteChange({ target: { form, name } }) {
  if (!form?.hasAttribute("toolname") || !name) return;
  recent.set(form, (recent.get(form) ?? new Set()).add(name.trim()));
  setTimeout(() => {
    for (const changed of recent.get(form) ?? []) {
      const field = fieldsOf(form).get(changed);
      if (field) entryIn(personal, form).set(changed, read(field));
      leftoversOf(form).delete(changed);
    }
    recent.delete(form);
  });
}

/** The page hears nothing of our reset, and its own goes back to what the server sent. */
function noteReset(event) {
  const form = event.target;
  if (resetting) return event.stopImmediatePropagation();
  const fields = fieldsOf(form);
  for (const [name, texts] of servedDefaults.get(form) ?? []) {
    if (fields.has(name)) write(fields.get(name), texts, true);
    leftoversOf(form).delete(name);
  }
  servedDefaults.delete(form);
  personal.delete(form);
}

for (const form of document.querySelectorAll("form[toolname]:not(:is(:tool-form-active))")) {
  for (const [name, field] of fieldsOf(form)) entryIn(personal, form).set(name, read(field));
}
addEventListener("input", noteChange, true);
addEventListener("reset", noteReset, true);
