// Builds the inspector's elements.

import { safeDocument } from "../runtime.js";

/**
 * Create an element. Nothing is parsed as HTML, so text stays text and Trusted Types allow it.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const created = Object.assign(safeDocument.createElement(tag), properties);
  created.append(...children);
  return created;
}

/**
 * Create a button that does not submit the form around it.
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(label, onclick) {
  return element("button", { type: "button", onclick }, label);
}

/**
 * Create a small coloured label.
 * @param {string} text
 * @param {"plain" | "good" | "warning" | "bad"} [tone]
 */
export function badge(text, tone = "plain") {
  return element("span", { className: `badge ${tone}` }, text);
}

/**
 * Create a block of JSON that the keyboard can reach and scroll.
 * @param {unknown} value
 */
export function jsonBlock(value) {
  return element("pre", { tabIndex: 0 }, JSON.stringify(value, null, 2));
}
