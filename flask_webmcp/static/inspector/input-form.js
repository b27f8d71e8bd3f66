// The form that runs a tool, from fields or from raw JSON. It validates nothing, because a
// developer wants to see what an agent is told about bad input.

import { element } from "../common/dom.js";
import { parseInput } from "../common/json.js";
import { hasWorked } from "../common/outcomes.js";
import { callTool } from "./calls.js";
import { Field } from "./field.js";

export class InputForm {
  #tool;
  #drafts;
  #onAnswered;
  #fields;
  /**
   * The parts of the raw JSON that no field can hold, such as a misspelt name or a null.
   * @type {Json}
   */
  #extras = {};
  #extrasNote = element("p", { className: "note" });
  #fieldList = element("div");
  #rawText = element("textarea", { rows: 6, ariaLabel: "Input as JSON", spellcheck: false });
  #rawSwitch = element("input", { type: "checkbox", onchange: () => this.#switchMode() });
  #problem = element("p", { role: "alert", className: "problem", dir: "auto" });

  /**
   * @param {Json} tool
   * @param {import("./drafts.js").Drafts} drafts
   * @param {() => void} onAnswered Is called once a call's failure, or the lack of one, is in the drafts.
   */
  constructor(tool, drafts, onAnswered) {
    const { properties = {}, required = [] } = tool.inputSchema;
    this.#tool = tool;
    this.#drafts = drafts;
    this.#onAnswered = onAnswered;
    this.#fields = Object.entries(properties).map(
      ([name, schema]) => new Field(name, schema, required.includes(name)),
    );
    this.#fieldList.append(...this.#fields.map((field) => field.element), this.#extrasNote);
    this.#rawText.hidden = true;

    const actions = element(
      "div",
      { className: "actions" },
      element("button", { className: "run primary" }, "Run"),
      element("label", {}, this.#rawSwitch, " Raw JSON"),
    );
    const form = element("form", {}, this.#fieldList, this.#rawText, actions, this.#problem);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const input = this.#read();
      if (input) this.#run(input);
    });
    form.addEventListener("input", () => {
      this.#dropReplacedExtras();
      this.#keepDraft();
    });
    this.element = element("details", {}, element("summary", {}, "Input"), form);
    this.#restoreDraft();
  }

  /**
   * Fill the form in and run it.
   * @param {Json} input
   */
  tryExample(input) {
    this.#write(input);
    this.#run(input);
  }

  /** Mark the fields that the last call was refused for, and bring its error into view. */
  showFailure() {
    const { failure } = this.#drafts.of(this.#tool.name);
    // A fault inside a list or an object has a dotted path, which begins with the field's name.
    const faults = Object.entries(failure?.fields ?? {});
    for (const field of this.#fields) {
      const own = faults.filter(([path]) => `${path}.`.startsWith(`${field.name}.`));
      field.mark(own.map(([, message]) => message).join(" "));
    }
    if (!failure) return;
    this.#showProblem(`${failure.status}: ${failure.error ?? ""}`);
    // The message sticks to the bottom of the panel, so both it and the field are then in view.
    const firstMarked = this.#fieldList.querySelector(".field:has([aria-invalid])");
    firstMarked?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Json} input */
  async #run(input) {
    this.#problem.textContent = "";
    this.#drafts.update(this.#tool, { input, failure: null });
    const envelope = await callTool(this.#tool.name, input);
    const { status, error, fields } = envelope;
    if (!hasWorked(envelope)) this.#drafts.update(this.#tool, { failure: { status, error, fields } });
    this.#onAnswered();
  }

  #keepDraft() {
    const isRaw = !this.#rawText.hidden;
    this.#drafts.update(this.#tool, isRaw ? { rawText: this.#rawText.value } : { input: this.#read(), rawText: null });
  }

  #restoreDraft() {
    const { input, rawText } = this.#drafts.of(this.#tool.name);
    if (!input) return;
    this.element.open = true;
    this.#write(input);
    if (typeof rawText !== "string") return;
    this.#rawText.value = rawText;
    this.#showMode(true);
  }

  /** @returns {Json | undefined} The input, unless the raw JSON cannot be read. */
  #read() {
    if (this.#rawText.hidden) {
      const values = this.#fields.map((field) => [field.name, field.read()]);
      const filled = values.filter(([, value]) => value !== undefined);
      return { ...this.#extras, ...Object.fromEntries(filled) };
    }
    try {
      return parseInput(this.#rawText.value);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      this.#showProblem(`That is not JSON that a tool can take. ${message}`);
      return undefined;
    }
  }

  /** @param {Json} input */
  #write(input) {
    this.#rawText.value = JSON.stringify(input, null, 2);
    this.#extras = { ...input };
    for (const field of this.#fields) {
      if (field.write(input[field.name])) delete this.#extras[field.name];
    }
    this.#showExtras();
  }

  /** Carry the input over to the other mode. Unreadable JSON stays on screen to be corrected. */
  #switchMode() {
    const input = this.#read();
    if (!input) {
      this.#rawSwitch.checked = true;
      return;
    }
    this.#write(input);
    this.#problem.textContent = "";
    this.#showMode(this.#rawSwitch.checked);
    this.#keepDraft();
  }

  /** @param {boolean} isRaw */
  #showMode(isRaw) {
    this.#rawSwitch.checked = isRaw;
    this.#rawText.hidden = !isRaw;
    this.#fieldList.hidden = isRaw;
  }

  /** What the person types in a field replaces the raw JSON's value for it. */
  #dropReplacedExtras() {
    for (const field of this.#fields) {
      if (field.read() !== undefined) delete this.#extras[field.name];
    }
    this.#showExtras();
  }

  #showExtras() {
    const json = JSON.stringify(this.#extras);
    this.#extrasNote.textContent = json === "{}" ? "" : `Also sent, from the raw JSON: ${json}`;
  }

  /** @param {string} message */
  #showProblem(message) {
    this.element.open = true;
    this.#problem.textContent = message;
    this.#problem.scrollIntoView({ block: "nearest" });
  }
}
