// The default confirmation: a labelled list with one row for each parameter.

import { element } from "./elements.js";
import { visibleValue } from "./visible.js";

/** @import { Words } from "./words.js" */

/** A longer value is folded, so that it cannot push the other rows out of sight. */
const CHARACTERS_BEFORE_FOLD = 120;

/**
 * @param {Row[]} rows
 * @param {Words} words
 */
export function rowList(rows, words) {
  const items = rows.map(({ label, value }) =>
    element(
      "div",
      { "data-webmcp-part": "row" },
      element("dt", {}, element("bdi", {}, visibleValue(label))),
      element("dd", {}, ...valueView(value, words)),
    ),
  );
  return element("dl", {}, ...items);
}

/**
 * @param {unknown} value
 * @param {Words} words
 * @returns {Node[]}
 */
function valueView(value, words) {
  // Our own words are in italics, so that they differ from a text that says the same.
  if (typeof value === "boolean") return [element("i", {}, value ? words.yes : words.no)];
  const isEmpty = Array.isArray(value) ? !value.length : (value ?? "") === "";
  if (isEmpty) return [element("i", {}, words.empty)];

  // In a list or an object, JSON's quotes show where each item ends.
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 1).replace(/\n */g, " ");
  const view = element("bdi", { "data-webmcp-part": "value" });
  const characters = [...text];
  if (characters.length <= CHARACTERS_BEFORE_FOLD) {
    view.append(visibleValue(text));
    return [view];
  }

  const fold = element("button", { type: "button", "data-webmcp-part": "fold" });
  /** @param {boolean} unfolded */
  const show = (unfolded) => {
    const shown = unfolded ? text : `${characters.slice(0, CHARACTERS_BEFORE_FOLD).join("")}…`;
    view.replaceChildren(visibleValue(shown));
    fold.ariaExpanded = String(unfolded);
    const count = characters.length.toLocaleString(words.language);
    fold.textContent = unfolded ? words.showLess : words.showAll.replace("{count}", count);
  };
  fold.addEventListener("click", () => show(fold.ariaExpanded !== "true"));
  show(false);
  return [view, fold];
}
