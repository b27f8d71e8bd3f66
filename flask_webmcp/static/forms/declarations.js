// Describes the page's annotated forms as tools, and keeps up with what scripts do to them.
//
// A form that no script has touched gets the description that the server gave it, in
// declarative/_serve.py, so that its tool is not registered twice.

import { annotatedForms, descriptionOf, offerForms, toolNameOf, unshadowed } from "../runtime.js";
import { hasAutosubmit, settingOf } from "./form.js";
import { parametersOf } from "./parameters.js";
import { reclaimNamesSoon } from "./reclaim.js";
import { Schema } from "./schema.js";

const TOOL_NAME = /^[\w.-]{1,128}$/;
const PERSON_SUBMITS = "This only fills in the form: a person must submit it.";

/** The elements and attributes that bear on a tool. */
const PARTS = "form, input, label, select, textarea";
const ATTRIBUTES = [
  ...["toolautosubmit", "tooldescription", "toolname", "toolparamdescription", "tooltitle"],
  ...["aria-description", "disabled", "for", "form", "id", "label", "max", "method", "min"],
  ...["multiple", "name", "pattern", "readonly", "required", "step", "type", "value"],
];

/** By the tool's name, since a swap replaces the form. @type {Map<string, Schema>} */
const schemas = new Map();
/** The tools that were offered last, as JSON. */
let offered = "";

function describeForms() {
  const named = Map.groupBy(annotatedForms(), toolNameOf);
  const tools = [...named].filter(([name]) => TOOL_NAME.test(name)).map(([name, [form]]) => describeForm(name, form));
  const before = offered;
  offered = JSON.stringify(tools);
  // The copy has none of the keywords that were left undefined.
  if (offered !== before) offerForms(JSON.parse(offered));
  reclaimNamesSoon();
}

/**
 * @param {string} name
 * @param {HTMLFormElement} form
 * @returns {Tool}
 */
function describeForm(name, form) {
  const autosubmit = hasAutosubmit(form);
  const own = descriptionOf(form)?.replace(PERSON_SUBMITS, "").trim() || name;
  const method = settingOf(form, null, "method")?.toLowerCase();
  const schema = schemas.get(name) ?? new Schema();
  schemas.set(name, schema);
  return {
    name,
    title: unshadowed(form).getAttribute("tooltitle") ?? "",
    description: autosubmit ? own : `${own} ${PERSON_SUBMITS}`,
    inputSchema: schema.update(form, parametersOf(form)),
    annotations: { readOnlyHint: false },
    effect: method === "post" || method === "dialog" ? "write" : "read_only",
    form: { autosubmit },
  };
}

/** @param {MutationRecord} mutation */
function mayChangeATool({ type, target, addedNodes, removedNodes }) {
  const element = type === "characterData" ? target.parentElement : target;
  if (element instanceof Element && unshadowed(element).closest(`${PARTS}, fieldset`)) return true;
  const elements = [...addedNodes, ...removedNodes].filter((node) => node instanceof Element).map(unshadowed);
  return elements.some((each) => each.matches(PARTS) || each.querySelector(PARTS));
}

export function watchDeclarations() {
  // The observer runs before Chromium's own task, so a new form's name is ours first.
  const observer = new MutationObserver((mutations) => mutations.some(mayChangeATool) && describeForms());
  observer.observe(document, { attributeFilter: ATTRIBUTES, characterData: true, childList: true, subtree: true });
  describeForms();
}
