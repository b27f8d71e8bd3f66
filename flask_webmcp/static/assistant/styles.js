// The assistant's styles. Sizes are in pixels, because the page decides the size of a rem.

import { styleSheet } from "../common/dom.js";

// The panel docks on the right where a window is wide or low, and is otherwise a sheet at the bottom.
const DOCKED = "((width >= 900px) or ((height < 500px) and (width >= 520px)))";
const DOCK_WIDTH = "min(50vw, 400px)";
const SHEET_HEIGHT = "58dvh";

const COLOURS = `
  --paper: var(--webmcp-background, light-dark(white, #161d2b));
  --ink: var(--webmcp-text, light-dark(#101828, #f2f4f7));
  --accent: var(--webmcp-accent, light-dark(#4338ca, #b4b9ff));
  --on-accent: var(--webmcp-on-accent, light-dark(white, #101828));
  --muted: color-mix(in srgb, var(--ink) 75%, var(--paper));
  --edge: color-mix(in srgb, var(--ink) 50%, var(--paper));
  --line: color-mix(in srgb, var(--ink) 18%, var(--paper));
  --soft: color-mix(in srgb, var(--accent) 14%, var(--paper));
  background: var(--paper);
  color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif;`;

const CONTROLS = `
  * { box-sizing: border-box; }
  [hidden] { display: none !important; }
  :focus-visible { outline: 2px solid var(--ink); outline-offset: 1px; }
  button:not([part]), .action {
    flex: none; min-height: 32px; padding: 4px 12px; border: 1px solid var(--edge); border-radius: 8px;
    background: none; color: inherit; font: inherit; font-size: 14px; cursor: pointer;
  }`;

/** Makes room in the page, so that the person can watch it. */
export const roomForPanel = styleSheet(`
  @media screen {
    :root:has(> webmcp-assistant[open]) { box-sizing: border-box !important; }
  }
  @media screen and ${DOCKED} {
    :root:has(> webmcp-assistant[open]) { padding-right: ${DOCK_WIDTH} !important; }
  }
  @media screen and (not ${DOCKED}) {
    :root:has(> webmcp-assistant[open]) { padding-bottom: ${SHEET_HEIGHT} !important; scroll-padding-bottom: ${SHEET_HEIGHT} !important; }
  }
`);

export const frameStyles = styleSheet(`
  ${CONTROLS}
  aside {
    ${COLOURS}
    position: fixed; inset: auto 0 0; z-index: 2147483646; display: flex; flex-direction: column; height: ${SHEET_HEIGHT};
    box-shadow: 0 0 0 1px var(--line), 0 0 16px rgb(0 0 0 / 20%);
  }
  @media ${DOCKED} {
    aside { inset: 0 0 0 auto; width: ${DOCK_WIDTH}; height: auto; }
  }
  header { display: flex; align-items: center; padding: 6px 12px; border-bottom: 1px solid var(--line); }
  h2 { flex: 1; margin: 0; font-size: 16px; }
  .slot { display: flex; flex: 1; flex-direction: column; min-height: 0; }
`);

export const chatStyles = styleSheet(`
  ${CONTROLS}
  :host { ${COLOURS} display: flex; flex: 1; flex-direction: column; min-height: 0; overflow-wrap: anywhere; }
  p, ol, ul, dl, dd, pre, blockquote { margin: 0; }
  small, .note { color: var(--muted); font-size: 13px; }
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  /* The inspector sets this property. */
  .for-developers { display: var(--webmcp-for-developers, none); font: 12px/1.4 ui-monospace, monospace; }

  .transcript { position: relative; flex: 1; overflow: auto; overscroll-behavior: contain; outline-offset: -2px; }
  .transcript > div { padding: 12px 12px 2px; }
  .question, .reply, .call, .problem, .note, .welcome button { margin-bottom: 10px; }
  .welcome button { display: block; width: 100%; padding-block: 8px; text-align: start; }
  .question { width: fit-content; max-width: 88%; margin-inline-start: auto; padding: 6px 12px; border-radius: 12px; background: var(--soft); white-space: pre-wrap; }
  .problem { padding-inline-start: 10px; border-inline-start: 3px solid light-dark(#b42318, #fda29b); }

  .text > * + *, .text li > * + * { margin-top: 6px; }
  .text :is(ol, ul) { padding-inline-start: 24px; }
  .text blockquote { padding-inline-start: 10px; border-inline-start: 3px solid var(--line); }
  .text :is(pre, code) { font: 13px/1.4 ui-monospace, monospace; white-space: pre-wrap; }
  .text a { color: inherit; }
  .text table { border-collapse: collapse; overflow-wrap: normal; font-size: 14px; }
  .text :is(th, td) { padding: 3px 8px; border: 1px solid var(--line); text-align: start; }
  .table { overflow: auto; }
  .host { font-weight: 600; }
  .basis { display: block; width: fit-content; margin-top: 4px; }
  .basis:not(.results) { padding: 1px 8px; border: 1px dashed var(--edge); border-radius: 10px; }

  .call { padding: 2px 10px; border: 1px solid var(--line); border-radius: 8px; font-size: 14px; }
  .call summary { padding-block: 4px; cursor: pointer; }
  .call dl { padding-bottom: 6px; }
  .call dl > div { display: flex; gap: 8px; }
  .call dt { flex: none; max-width: 50%; color: var(--muted); }
  .call > :is(button, .action) { display: inline-block; margin-block: 2px 8px; }
  .state { display: inline-block; padding: 0 8px; border-radius: 10px; background: var(--soft); font-size: 13px; }
  .state.good { background: color-mix(in srgb, #12b76a 22%, var(--paper)); }
  .state.bad { background: color-mix(in srgb, #f79009 26%, var(--paper)); }

  .composer, .bar { display: flex; align-items: end; gap: 6px; padding: 6px 12px; }
  .composer { padding-block: 8px 0; border-top: 1px solid var(--line); }
  .bar { align-items: center; }
  .bar [role="status"] { flex: 1; color: var(--muted); font-size: 13px; line-height: 1.2; }
  /* A phone zooms in on a field with smaller text. */
  textarea {
    flex: 1; min-width: 0; min-height: 40px; max-height: 22dvh; padding: 8px 10px; border: 1px solid var(--edge); border-radius: 8px;
    background: none; color: inherit; font: 16px/22px system-ui, sans-serif; field-sizing: content; resize: none;
  }
  ::placeholder { color: var(--muted); }
  button.icon { display: grid; place-items: center; width: 32px; padding: 0; }
  .composer button.icon { width: 40px; height: 40px; }
  svg { width: 22px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
  button.send, button[aria-pressed="true"], .action {
    border-color: var(--accent); background: var(--accent); color: var(--on-accent); text-decoration: none;
  }
  .busy { opacity: 0.5; }
`);
