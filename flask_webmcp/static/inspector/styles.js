// The inspector's styles. Adopted sheets need no permission from the page's Content Security
// Policy. Sizes are in pixels, because the page decides the size of a rem.

import { styleSheet } from "../common/dom.js";

// In a wide or low window the panel docks on the right. In any other it is a sheet at the bottom,
// and its button is a strip above the page.
const WIDE = "((width >= 1100px) or ((height < 500px) and (width >= 520px)))";
const NARROW = `(not ${WIDE})`;
const DOCK_WIDTH = "clamp(300px, 30vw, 440px)";
const SHEET_HEIGHT = "50dvh";
const STRIP_HEIGHT = "32px";

/** Makes room in the page, so that the inspector does not cover it. */
export const pageStyles = styleSheet(`
  @media screen and ${WIDE} {
    :root:has(> webmcp-inspector[open]) {
      box-sizing: border-box !important;
      padding-right: ${DOCK_WIDTH} !important;
    }
    :root:has(> webmcp-assistant) > webmcp-inspector::part(launcher) { inset: auto auto 12px 12px; }
  }
  @media screen and ${NARROW} {
    :root:has(> webmcp-inspector[open]) {
      box-sizing: border-box !important;
      padding-bottom: ${SHEET_HEIGHT} !important;
      scroll-padding-bottom: ${SHEET_HEIGHT} !important;
    }
    :root:has(> webmcp-inspector:not([open])) {
      box-sizing: border-box !important;
      padding-top: ${STRIP_HEIGHT} !important;
    }
  }
`);

export const panelStyles = styleSheet(`
  :host { all: initial !important; }
  :host::before, :host::after { content: none !important; }
  @media print { :host { display: none !important; } }
  * { box-sizing: border-box; }
  [hidden] { display: none !important; }

  /* The frame */

  aside, .launcher {
    --paper: light-dark(white, #161d2b);
    --line: light-dark(#d0d5dd, #475467);
    --edge: light-dark(#858fa3, #7c879c);
    --soft: light-dark(#f2f4f7, #263041);
    --muted: light-dark(#475467, #c2c9d6);
    --accent: light-dark(#4338ca, #b4b9ff);
    --danger: light-dark(#b42318, #fda29b);
    z-index: 2147483647;
    direction: ltr;
    color-scheme: light dark;
    font: 13px/1.45 system-ui, sans-serif;
  }
  aside {
    position: fixed;
    display: flex;
    flex-direction: column;
    overflow-wrap: anywhere;
    background: var(--paper);
    color: light-dark(#101828, #f2f4f7);
  }
  header { display: flex; align-items: center; gap: 4px; padding: 6px 12px; }
  header > :first-child { flex: 1; }
  aside > header { border-bottom: 1px solid var(--line); }
  .view { display: flex; flex: 1; flex-direction: column; min-height: 0; }

  /* Text */

  h2, h3, p, dl { margin: 0; }
  h2 { font-size: 13px; }
  h3 { color: var(--muted); font-size: 11px; letter-spacing: 0.05em; text-transform: uppercase; }
  code, pre, .tool textarea { font: 12px/1.4 ui-monospace, monospace; }
  pre { margin: 4px 0; padding: 8px; border-radius: 6px; background: var(--soft); white-space: pre-wrap; }
  small, dd, .note { display: block; color: var(--muted); font-size: 12px; }
  dd { margin: 0 0 8px; }
  summary { padding: 5px 0; cursor: pointer; }
  summary code, dt code { font-weight: 700; }
  .argument { display: inline-block; }
  .problem { color: var(--danger); }
  .badge { margin-left: 6px; padding: 1px 7px; border-radius: 10px; font-size: 11px; white-space: nowrap; }
  .plain { background: var(--soft); }
  .warning, .support, .limit { background: light-dark(#fef0c7, #4a3607); }
  .good, .support.works { background: light-dark(#d1fadf, #0b4228); }
  .bad { background: light-dark(#fee4e2, #611c15); }

  /* Controls */

  button, input, select, textarea {
    padding: 5px 9px;
    border: 1px solid var(--edge);
    border-radius: 6px;
    background: transparent;
    color: inherit;
    font: inherit;
  }
  button { flex: none; cursor: pointer; }
  option { background: Canvas; }
  input:not([type="checkbox"]), select, textarea { display: block; width: 100%; }
  textarea { resize: vertical; }
  ::placeholder { color: var(--muted); }
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
  [aria-invalid] { border-color: var(--danger); box-shadow: 0 0 0 1px var(--danger); }
  .primary, .launcher, [aria-pressed="true"] { border-color: #4338ca; background: #4338ca; color: white; }
  .primary, .launcher { padding-inline: 16px; font-weight: 600; }

  /* The tools and the log */

  .tools { padding: 12px 12px 0; }
  .limit { margin-block: 6px; }
  .support, .limit { padding: 8px 10px; border-radius: 6px; }
  .tools > *, .tool > p, .field { margin-bottom: 8px; }
  .tool { border-bottom: 1px solid var(--line); }
  .example { width: 100%; margin-bottom: 6px; border-color: var(--accent); color: var(--accent); text-align: left; }
  .example bdi { font-weight: 600; }
  .actions { display: flex; align-items: baseline; gap: 14px; margin: 6px 0; }
  [role="alert"]:not(:empty) { position: sticky; bottom: 0; padding: 6px 0; background: var(--paper); }
  .field, .field :is(input, select, textarea) { scroll-margin: 8px 0 64px; }
  .log { border-top: 1px solid var(--line); }
  .log > div { padding: 0 12px 8px; }
  .log > div:empty::before { content: "None yet."; color: var(--muted); }
  .log summary { scroll-margin-bottom: 100px; }
  .facts { display: inline-block; }
  .log .badge { margin-right: 6px; }

  /* The assistant's chat */

  .chat { --webmcp-for-developers: block; }
  .chat { --webmcp-accent: initial; --webmcp-on-accent: initial; --webmcp-background: initial; --webmcp-text: initial; }

  /* Wide and narrow windows */

  @media ${WIDE} {
    .launcher {
      position: fixed;
      inset: auto 12px 12px auto;
      padding-block: 8px;
      border-radius: 20px;
      box-shadow: 0 6px 24px rgb(0 0 0 / 28%);
    }
    aside { inset: 0 0 0 auto; width: ${DOCK_WIDTH}; border-left: 1px solid var(--line); }
    .tools { flex: 1; overflow: auto; }
    .log { display: flex; flex-direction: column; max-height: 36dvh; }
    .log > div { overflow: auto; }
  }
  @media ${NARROW} {
    .launcher { position: absolute; inset: 0 0 auto; width: 100%; height: ${STRIP_HEIGHT}; border-radius: 0; }
    .launcher:focus-visible { outline-color: white; outline-offset: -4px; }
    aside { inset: auto 0 0; height: ${SHEET_HEIGHT}; box-shadow: 0 -1px var(--line), 0 -4px 16px rgb(0 0 0 / 20%); }
    .view { overflow: auto; overscroll-behavior: contain; }
  }
`);
