// The small parts that the inspector's views share.

import { element } from "../common/dom.js";
import { asText } from "../common/json.js";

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

/**
 * Write an input for reading, as in "origin: Paris, max stops: 0".
 * @param {Json} input
 * @returns {(Node | string)[]}
 */
export function describeInput(input) {
  const parts = Object.entries(input).flatMap(([name, value], index, all) => {
    const label = `${name.replaceAll("_", " ")}: `;
    const text = element("bdi", {}, value === "" ? '""' : asText(value));
    const comma = index < all.length - 1 ? "," : "";
    return [element("span", { className: "argument" }, label, text, comma), " "];
  });
  return parts.length ? parts : ["no input"];
}
