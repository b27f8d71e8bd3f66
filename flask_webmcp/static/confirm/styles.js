// The look of the dialogs and the notice. The rules have no specificity, so any rule of the page wins,
// and they are in an adopted sheet, which needs nothing from the Content Security Policy.

import { pageScheme } from "../common/scheme.js";
import { safeDocument } from "../runtime.js";

const BOX = "[data-webmcp-confirm], [data-webmcp-notice]";

const sheet = new CSSStyleSheet();
sheet.replaceSync(`
  :where(${BOX}) {
    box-sizing: border-box; inline-size: min(30rem, 100% - 2rem); padding: 1.5rem;
    border: 1px solid GrayText; border-radius: 0.75rem; text-align: start; line-height: 1.5;
    color-scheme: var(--webmcp-scheme); background: Canvas; color: CanvasText; overflow-wrap: anywhere;
  }
  :where([data-webmcp-confirm]) { margin: auto; outline: none; }
  :where([data-webmcp-confirm][open], [data-webmcp-notice]:popover-open) {
    display: flex; flex-direction: column; gap: 1rem;
  }
  :where([data-webmcp-confirm])::backdrop { background: rgb(0 0 0 / 55%); }
  :where([data-webmcp-notice]) {
    inset: auto 0 1rem; margin: 0 auto; max-block-size: 60vh; box-shadow: 0 0.25rem 1.5rem rgb(0 0 0 / 35%);
  }
  :where([data-webmcp-notice] [data-webmcp-part=text]) { min-block-size: 1.5em; overflow: auto; }

  :where(:is(${BOX}) :is(h2, h3, p, dl, dd)) { margin: 0; }
  :where(:is(${BOX}) h2) { font-size: 1.15em; }
  :where(:is(${BOX}) :is(h3, dt)) { font-size: 1em; font-weight: bold; }
  :where([data-webmcp-part="content"]) { display: grid; gap: 0.75rem; min-block-size: 3rem; overflow: auto; }
  :where([data-webmcp-part="text"]) { white-space: pre-wrap; unicode-bidi: plaintext; }
  :where([data-webmcp-part="more"]) { font-size: 0.875em; font-weight: bold; }

  :where([data-webmcp-part="row"]) {
    display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 2fr); gap: 0.75rem;
    padding-block: 0.5rem; border-block-start: 1px solid GrayText;
  }
  /* Stacked accents could otherwise paint over the neighbouring rows. */
  :where([data-webmcp-part="row"] > *) { overflow: clip; overflow-clip-margin: 4px; }
  :where([data-webmcp-part="value"]) { white-space: pre-wrap; }
  :where([data-webmcp-part="mark"]) {
    margin-inline: 0.15em; padding-inline: 0.25em; border: 1px dashed; border-radius: 0.25em;
    font: 0.8em monospace; white-space: nowrap;
  }
  :where([data-webmcp-part="file"]) { display: grid; gap: 0.25rem; padding: 0.25rem; }
  :where([data-webmcp-part="file"] input) { min-inline-size: 0; inline-size: 100%; font: inherit; }

  :where([data-webmcp-part="buttons"]) { display: flex; flex-wrap: wrap; gap: 0.75rem; justify-content: end; }
  :where(:is(${BOX}) button) {
    min-block-size: 2.75rem; padding: 0 1.25rem; border: 1px solid; border-radius: 0.5rem;
    background: Canvas; color: CanvasText; font: inherit; cursor: pointer; outline-offset: 2px;
  }
  :where([data-webmcp-confirm] button[value="confirm"]) { background: CanvasText; color: Canvas; }
  :where([data-webmcp-confirm] button[data-webmcp-part="fold"]) {
    display: block; min-block-size: 1.75rem; margin-block-start: 0.25rem; padding: 0 0.5rem; font-size: 0.875em;
  }
`);

/**
 * Add a dialog or a notice to the page, in the page's colour scheme and in the language of its words.
 * @param {HTMLElement} box
 * @param {string} language
 */
export function addToPage(box, language) {
  if (!safeDocument.adoptedStyleSheets.includes(sheet)) safeDocument.adoptedStyleSheets.push(sheet);
  box.style.setProperty("--webmcp-scheme", pageScheme());
  // English is also the fallback, under which a page may have put its own words in its own language.
  if (language !== "en") {
    box.lang = language;
    box.dir = language === "ar" ? "rtl" : "ltr";
  }
  // This keeps it out of the snapshots that Turbo restores on Back.
  box.dataset.turboTemporary = "";
  safeDocument.body.append(box);
}
