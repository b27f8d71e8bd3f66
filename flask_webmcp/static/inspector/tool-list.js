// Lists the page's tools, and says why each of the app's other tools is not here.

import { element } from "../common/dom.js";
import { safeDocument, unshadowed } from "../runtime.js";
import { pageTools } from "./calls.js";
import { Drafts } from "./drafts.js";
import { exampleInputs } from "./examples.js";
import { InputForm } from "./input-form.js";
import { pageManifest } from "./manifest.js";
import { badge, describeInput, jsonBlock } from "./parts.js";
import { sizeNotes } from "./size.js";

/** @type {Record<string, Parameters<typeof badge>>} */
const EFFECT_BADGES = {
  read_only: ["Read-only"],
  write: ["Write", "warning"],
  consequential: ["Consequential", "bad"],
};
const FORM_IS_NO_TOOL =
  "The server made no tool of this form. Turn on WEBMCP_DECLARATIVE_FORMS, and run" +
  " 'flask webmcp check' on this page.";

export class ToolList {
  /**
   * Each tool's element and form, by the tool as JSON. A tool that has not changed keeps them.
   * @type {Map<string, {view: HTMLElement, form: InputForm}>}
   */
  #views = new Map();
  #drafts = new Drafts(() => {
    this.#views.clear();
    this.#showTools(pageTools());
  });
  /** The tools and the absences that are on screen, as JSON. */
  #shown = "";
  #present = element("div");
  #absent = element("div");

  element = element("div", {}, element("h3", {}, "Tools on this page"), this.#present, this.#absent);

  /** Redraw the lists if the tools have changed. */
  update() {
    const tools = pageTools();
    const reasons = absences(tools);
    const state = JSON.stringify([tools, reasons]);
    if (state === this.#shown) return;
    this.#shown = state;
    this.#showTools(tools);
    this.#showAbsences(reasons);
  }

  /** @param {Json[]} tools */
  #showTools(tools) {
    const latest = tools.find((tool) => tool.name === this.#drafts.latest());
    const unfolded = tools.find((tool) => exampleInputs(tool.inputSchema).length) ?? tools[0];
    this.#views = new Map(
      tools.map((tool) => {
        const key = JSON.stringify(tool);
        return [key, this.#views.get(key) ?? this.#createView(tool, tool === unfolded || tool === latest)];
      }),
    );
    this.#present.replaceChildren(...sizeNotes(), ...Array.from(this.#views.values(), ({ view }) => view));
    if (!tools.length) this.#present.append(element("p", {}, "None."));
    this.#formOf(latest?.name)?.showFailure();
  }

  /**
   * @param {Json} tool
   * @param {boolean} open
   */
  #createView(tool, open) {
    // A call may change its form's tool, and so get its answer after this view has been replaced.
    const form = new InputForm(tool, this.#drafts, () => this.#formOf(tool.name)?.showFailure());
    return { form, view: toolView(tool, form, open) };
  }

  /** @param {string} [name] */
  #formOf(name) {
    return [...this.#views.values()].find(({ view }) => view.id === name)?.form;
  }

  /** @param {[string, string][]} reasons */
  #showAbsences(reasons) {
    const rows = reasons.flatMap(([name, reason]) => [
      element("dt", {}, element("code", {}, name)),
      element("dd", {}, reason),
    ]);
    const summary = element("summary", {}, `Not on this page (${reasons.length})`);
    const details = element("details", {}, summary, element("dl", {}, ...rows));
    this.#absent.replaceChildren(reasons.length ? details : "");
  }
}

/**
 * @param {Json} tool
 * @param {InputForm} form
 * @param {boolean} open
 */
function toolView(tool, form, open) {
  const examples = exampleInputs(tool.inputSchema);
  form.element.open ||= examples.length === 0;
  const tryButtons = examples.map((input) => {
    const properties = { className: "example", onclick: () => form.tryExample(input) };
    return element("button", properties, "Try with ", ...describeInput(input));
  });
  const badges = [tool.form ? badge("Form") : "", badge(...EFFECT_BADGES[tool.effect])];
  return element(
    "details",
    { className: "tool", id: tool.name, open },
    element("summary", {}, element("code", {}, tool.name), ...badges),
    element("p", { dir: "auto" }, tool.description),
    ...tryButtons,
    form.element,
    element("details", {}, element("summary", {}, "Schema"), jsonBlock(tool.inputSchema)),
  );
}

/**
 * @param {Json[]} tools
 * @returns {[string, string][]} The name of each tool that is not on the page, and the reason.
 */
function absences(tools) {
  const reasons = new Map(Object.entries(pageManifest().inspector.absent ?? {}));
  for (const form of safeDocument.querySelectorAll("form[toolname]")) {
    reasons.set(unshadowed(form).getAttribute("toolname") ?? "", FORM_IS_NO_TOOL);
  }
  for (const tool of tools) reasons.delete(tool.name);
  return [...reasons];
}
