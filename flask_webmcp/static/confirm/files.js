// Asks the person to choose the files for a view's upload fields. The agent never sees them.

import { ask } from "./dialog.js";
import { element } from "./elements.js";
import { wordsFor } from "./words.js";

/** @typedef {{name: string, label?: string, accept?: string, multiple?: boolean, required?: boolean}} FileField */

/**
 * @param {{files: FileField[], title?: string, locale?: string}} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<[string, File][] | null>} The form's entries, or null if the person declined.
 */
export async function chooseFiles({ files: fields, title, locale }, signal) {
  const words = wordsFor(locale);
  const inputs = fields.map(inputFor);
  const labels = fields.map(({ name, label, required }, index) => {
    const text = required ? label || name : `${label || name} ${words.optional}`;
    return element("label", { "data-webmcp-part": "file" }, text, inputs[index]);
  });
  const question = {
    words,
    heading: words.filesHeading,
    content: [...(title ? [element("h3", {}, title)] : []), ...labels, element("p", {}, words.filesNote)],
    acceptLabel: words.send,
    isComplete: () => inputs.every((input) => input.reportValidity()),
  };
  return (await ask(question, signal)) ? inputs.flatMap(entriesOf) : null;
}

/** @param {FileField} field */
function inputFor({ name, accept, multiple, required }) {
  const input = element("input", { type: "file", name });
  if (accept) input.accept = accept;
  input.multiple = Boolean(multiple);
  input.required = Boolean(required);
  return input;
}

/**
 * For a field with no file, a browser sends an empty one with no name, and views count on that.
 * @param {HTMLInputElement} input
 * @returns {[string, File][]}
 */
function entriesOf({ name, files }) {
  const chosen = files?.length ? [...files] : [new File([], "")];
  return chosen.map((file) => [name, file]);
}
