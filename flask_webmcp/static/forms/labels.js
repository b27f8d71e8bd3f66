// Reads a control's name and labels as Chromium does for its own form tools.

import { unshadowed } from "../runtime.js";

const LABELABLE = "button, input, meter, output, progress, select, textarea";
/** Chromium's idea of white space, which is narrower than that of `trim`. */
const NOT_BLANK = /[^ \t-\r\u1680\u2000-\u200a\u2028\u205f\u3000](.*[^ \t-\r\u1680\u2000-\u200a\u2028\u205f\u3000])?/s;

/** @param {string} [text] */
export const trimmed = (text = "") => NOT_BLANK.exec(text)?.[0] ?? "";

/** @param {Iterable<HTMLLabelElement>} labels Those of one control. */
export function labelOf(labels) {
  return [...labels].map((label) => trimmed(textOutsideControls(label))).join("; ");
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
