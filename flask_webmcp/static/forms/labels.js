// Reads a control's labels as Chromium does for its own form tools.

import { unshadowed } from "../runtime.js";

const LABELABLE = "button, input, meter, output, progress, select, textarea";
/** Chromium's idea of white space, which is narrower than that of `trim`. */
const NOT_BLANK = /[^ \t-\r\u1680\u2000-\u200a\u2028\u205f\u3000](.*[^ \t-\r\u1680\u2000-\u200a\u2028\u205f\u3000])?/s;

/** @param {Iterable<HTMLLabelElement>} labels Those of one control. */
export function labelOf(labels) {
  return [...labels].map((label) => NOT_BLANK.exec(textOutsideControls(label))?.[0] ?? "").join("; ");
}

/**
 * @param {Node} node
 * @returns {string}
 */
function textOutsideControls(node) {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLElement && unshadowed(node).matches(LABELABLE)) return "";
  return [...unshadowed(node).childNodes].map(textOutsideControls).join("");
}
