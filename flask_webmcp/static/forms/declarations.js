// Keeps each form tool's input schema true while the page's scripts change the form.
//
// The server's scanner describes the form as it was served. A field that a script adds, enables or
// gives other choices is described here.

import { announceTools, onToolsChanged, readManifests, unshadowed } from "../runtime.js";
import { choicesOf, fieldsOf, kindOf } from "./fields.js";
import { formNamed } from "./form.js";

/** @typedef {import("./fields.js").Field} Field */

/** The properties that the server gave each tool of a manifest. @type {WeakMap<Json, Map<string, Json>>} */
const servedProperties = new WeakMap();
let timer = 0;

function updateSchemas() {
  let changed = false;
  for (const tool of readManifests().flatMap((manifest) => manifest.tools)) {
    const form = tool.form && formNamed(tool.name);
    if (!form) continue;
    const served = servedProperties.get(tool) ?? new Map(Object.entries(tool.inputSchema.properties));
    servedProperties.set(tool, served);
    const schema = schemaOf(form, served);
    changed ||= JSON.stringify(schema) !== JSON.stringify(tool.inputSchema);
    tool.inputSchema = schema;
  }
  if (changed) announceTools();
}

/**
 * @param {HTMLFormElement} form
 * @param {Map<string, Json>} served
 */
function schemaOf(form, served) {
  const fields = [...fieldsOf(form)];
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, field]) => [name, propertyOf(field, served.get(name))])),
    required: fields.filter(([, field]) => field.some((control) => control.required)).map(([name]) => name),
  };
}

/**
 * @param {Field} field
 * @param {Json | undefined} served It is kept for as long as it has the field's type and choices.
 */
function propertyOf(field, served) {
  const property = valueSchemaOf(field);
  const outline = (/** @type {Json} */ schema) => JSON.stringify([schema.type, (schema.items ?? schema).enum]);
  if (served && outline(served) === outline(property)) return served;
  const description = served?.description || descriptionOf(field);
  return description ? { ...property, description } : property;
}

/**
 * @param {Field} field
 * @returns {Json}
 */
function valueSchemaOf(field) {
  const kind = kindOf(field);
  if (kind === "boolean" || kind === "number") return { type: kind };
  const choices = choicesOf(field);
  if (!choices) return field[0].type === "date" ? { type: "string", format: "date" } : { type: "string" };

  const anyOf = choices.map((choice) => ({ type: "string", const: choice.value, title: labelOf(choice) }));
  const choice = { type: "string", anyOf, enum: choices.map(({ value }) => value) };
  return kind === "array" ? { type: "array", items: choice, uniqueItems: true } : choice;
}

/** @param {Field} field */
function descriptionOf([first, ...others]) {
  const own = first.getAttribute("toolparamdescription");
  if (others.length) return first.closest("fieldset")?.getAttribute("toolparamdescription") || own;
  return own || labelOf(first) || first.getAttribute("aria-description");
}

/** @param {import("./fields.js").Control | HTMLOptionElement} element */
function labelOf(element) {
  if (element instanceof HTMLOptionElement) return element.text;
  // A label may contain its control, whose own text is left out.
  const parts = [...(element.labels?.[0]?.childNodes ?? [])].filter((node) => !node.contains(element));
  return parts.map((node) => node.textContent).join("").trim();
}

/** @param {MutationRecord[]} mutations */
function noteMutations(mutations) {
  const touchesForm = mutations.some(
    ({ target }) => target instanceof Element && unshadowed(target).closest("form[toolname], [form]"),
  );
  if (!touchesForm) return;
  clearTimeout(timer);
  timer = setTimeout(updateSchemas);
}

const attributeFilter = ["disabled", "multiple", "name", "readonly", "required", "type"];
new MutationObserver(noteMutations).observe(document, { attributeFilter, childList: true, subtree: true });
onToolsChanged(updateSchemas);
updateSchemas();
