// Shows text so that nothing in it is hidden. A long run of blanks could push the rest out of sight,
// and a control or direction character could hide or reorder it, so each is replaced by a visible mark.

import { element } from "./elements.js";

/** Characters that draw nothing. The braille blank is the one that Unicode does not class as such. */
const BLANK = String.raw`[\p{White_Space}\p{Cc}\p{Default_Ignorable_Code_Point}\u2800\ufff9-\ufffb\u{1d159}]`;

/** Invisible characters that belong to real writing, in the places where they belong. */
const WRITING = [
  // An emoji, with its joiners, variation selectors and the tags of a flag.
  String.raw`\p{RGI_Emoji}`,
  // A joiner in an emoji that is newer than the browser, or that was typed without its selectors.
  String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})`,
  // One selector of a variant, as in Japanese names and Mongolian.
  String.raw`[[\p{L}\p{S}\p{P}\p{N}]--${BLANK}]\p{Variation_Selector}`,
  // One joiner or word break after a letter of a script that uses them, such as Persian, Hindi or Thai.
  String.raw`(?<=[[\p{L}\p{M}\p{N}]--[\p{ASCII}\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}${BLANK}]])[\u200b-\u200d]`,
  // One direction mark beside right-to-left writing, as in the dates and prices that Babel formats.
  String.raw`(?<=[\p{sc=Arabic}\p{sc=Hebrew}]\.?)[\u061c\u200e\u200f]`,
  String.raw`[\u061c\u200e\u200f](?=[\p{sc=Arabic}\p{sc=Hebrew}])`,
];
const PIECES = new RegExp(`${WRITING.join("|")}|(?<blanks>${BLANK}+)`, "gv");

/** A value may have one or two spaces together. A line break in it could imitate a row, so it is marked. */
const PLAIN_IN_VALUE = /^[\p{Zs}]{1,2}$/u;
/** The app's own text may also have a line break or an empty line, and a small indent after it. */
const PLAIN_IN_TEXT = /^(?:[\p{Zs}\t]{0,2}\r?\n){0,2}[\p{Zs}\t]{0,4}$/u;

/** The marks that only set the direction of the digits and signs beside them. */
const DIRECTION_MARKS = /[\u061c\u200e\u200f]/g;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;

/** Beyond this, accents are not writing, and pile up over the lines around them. */
const PILED_ACCENTS = /(?<=\p{M}{6})\p{M}+/gu;

/** @type {Record<string, string>} */
const SYMBOLS = { " ": "␣", "\n": "↵", "\t": "⇥" };

/** @param {string} value A value that the agent gave. */
export const visibleValue = (value) => reveal(value, (blanks) => PLAIN_IN_VALUE.test(blanks));

/** @param {string} text Text that the app wrote, which may quote what the agent gave. */
export function visibleText(text) {
  // Right-to-left text has single direction marks between its numbers too, as in "12/4/2030".
  const usesMarks = RIGHT_TO_LEFT.test(text);
  return reveal(text.trim(), (blanks) =>
    PLAIN_IN_TEXT.test(usesMarks && blanks.length < 4 ? blanks.replace(DIRECTION_MARKS, "") : blanks),
  );
}

/**
 * @param {string} text
 * @param {(blanks: string) => boolean} isPlain Says whether a run of blanks may stay as it is.
 * @returns {DocumentFragment}
 */
function reveal(text, isPlain) {
  const fragment = new DocumentFragment();
  let shownUpTo = 0;
  for (const { groups, index } of text.matchAll(PIECES)) {
    const blanks = groups?.blanks;
    if (!blanks || isPlain(blanks)) continue;
    fragment.append(text.slice(shownUpTo, index).replace(PILED_ACCENTS, "…"), mark(blanks));
    shownUpTo = index + blanks.length;
  }
  fragment.append(text.slice(shownUpTo).replace(PILED_ACCENTS, "…"));
  return fragment;
}

/**
 * Return the mark for a run of blanks, such as "␣×200" or "U+202E". It names the first three kinds.
 * @param {string} blanks
 */
function mark(blanks) {
  const characters = [...blanks.replaceAll("\r\n", "\n")];
  const kinds = [...new Set(characters)];
  const names = kinds.slice(0, 3).map((character) => SYMBOLS[character] ?? codeOf(character));
  if (kinds.length > 3) names.push("…");
  const count = characters.length > kinds.length || kinds.length > 3 ? `×${characters.length}` : "";
  return element("span", { "data-webmcp-part": "mark", dir: "ltr" }, names.join(" ") + count);
}

/** @param {string} character */
function codeOf(character) {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}
