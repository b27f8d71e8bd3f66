// Asks the person to choose the files for a view's upload fields. The agent never sees them.

import { ask } from "./dialog.js";
import { element } from "./elements.js";
import { wordsFor } from "./words.js";

/**
 * @param {FileQuestion} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<FormData | undefined>} The files by field, unless the person declined.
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
    subject: title,
    content: [...(title ? [element("h3", {}, title)] : []), ...labels, element("p", {}, words.filesNote)],
    acceptLabel: words.send,
    isComplete: () => inputs.every((input) => input.reportValidity()),
  };
  if ((await ask(question, signal)) !== "yes") return undefined;
  const chosen = new FormData();
  for (const { name, files } of inputs) {
    for (const file of files ?? []) chosen.append(name, file);
  }
  return chosen;
}

/** @param {FileField} field */
function inputFor({ name, accept, multiple, required }) {
  const input = element("input", { type: "file", name });
  if (accept) input.accept = accept;
  input.multiple = Boolean(multiple);
  input.required = Boolean(required);
  return input;
}
