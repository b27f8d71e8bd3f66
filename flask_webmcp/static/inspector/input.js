// Builds the inspector's input form from a tool's schema.

import { h } from "./dom.js";

/** @typedef {Record<string, any>} Json */

/**
 * The n-th example call is the n-th example of each parameter that has one.
 * @param {Json} schema
 * @returns {Json[]}
 */
export function examplesOf({ properties = {}, required = [], examples: whole = [] }) {
  const fields = Object.entries(properties);
  const count = Math.max(0, ...fields.map(([, { examples }]) => examples?.length ?? 0));
  const calls = Array.from({ length: count }, (_, index) => {
    const values = fields.map(([name, { examples }]) => [name, examples?.[index] ?? null]);
    return Object.fromEntries(values.filter(([, value]) => value !== null));
  });
  return [...whole, ...calls].filter((input) => required.every((name) => name in input));
}

/**
 * Nothing is validated here: a developer wants to see what an agent is told of bad input.
 * @param {Json} schema
 * @param {(input: Json) => void} run
 * @returns {{element: HTMLFormElement, show: (input: Json) => void}}
 */
export function formFor({ properties = {}, required = [] }, run) {
  const controls = Object.entries(properties).map(([name, schema]) => ({ name, schema, ...controlFor(schema) }));
  const labels = controls.map(({ name, schema, element }) =>
    h(
      "label",
      {},
      h("code", {}, name),
      required.includes(name) ? " (required)" : "",
      Object.assign(element, { name }),
      h("small", { dir: "auto" }, schema.description ?? ""),
    ),
  );
  const fields = h("div", {}, ...labels);
  const raw = h("textarea", { hidden: true, rows: 6, ariaLabel: "Input as JSON", spellcheck: false });
  const problem = h("p", { role: "alert" });

  const fromFields = () =>
    Object.fromEntries(controls.filter(({ element }) => element.value).map(({ name, read }) => [name, read()]));
  const show = (input) => {
    raw.value = JSON.stringify(input, null, 2);
    for (const { name, element } of controls) element.value = asText(input[name] ?? "");
  };
  const fromRaw = () => {
    try {
      const input = JSON.parse(raw.value || "{}");
      if (input?.constructor === Object) return input;
      problem.textContent = "Give a JSON object.";
    } catch ({ message }) {
      problem.textContent = `That is not JSON. ${message}`;
    }
  };
  const current = () => ((problem.textContent = ""), raw.hidden ? fromFields() : fromRaw());

  const switcher = h("input", { type: "checkbox" });
  switcher.onchange = () => {
    show(current() ?? fromFields());
    [raw.hidden, fields.hidden] = [!switcher.checked, switcher.checked];
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const input = current();
    if (input) run(input);
  };
  const actions = h(
    "div",
    { className: "actions" },
    h("button", { className: "run" }, "Run"),
    h("label", {}, switcher, " Raw JSON"),
  );
  return { element: h("form", { noValidate: true, onsubmit }, fields, raw, problem, actions), show };
}

/** @type {(value: unknown) => string} */
export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @type {(schema: Json) => {element: any, read: () => unknown}} */
function controlFor(schema) {
  const placeholder = schema.default === undefined ? "" : asText(schema.default);
  const choices = schema.enum ?? (schema.type === "boolean" ? [true, false] : null);
  if (choices) {
    const options = choices.map((choice) => h("option", { value: asText(choice) }, asText(choice)));
    const blank = h("option", { value: "" }, placeholder && `(${placeholder})`);
    const element = h("select", {}, blank, ...options);
    return { element, read: () => choices[element.selectedIndex - 1] };
  }
  if (schema.type === "string") {
    const type = ["date", "password"].includes(schema.format) ? schema.format : "text";
    const element = h("input", { type, placeholder, dir: "auto" });
    return { element, read: () => element.value };
  }
  const sample = { array: '["…"]', object: '{"name": "…"}' }[schema.type];
  const element = sample
    ? h("textarea", { rows: 2, placeholder: placeholder || sample })
    : h("input", { placeholder, inputMode: "decimal" });
  const read = () => {
    try {
      return JSON.parse(element.value);
    } catch {
      return element.value;
    }
  };
  return { element, read };
}
