// An adopted sheet needs nothing from the CSP. Sizes are in pixels, since the page owns the rem.

export const styles = new CSSStyleSheet();
styles.replaceSync(`
  :host { all: initial !important; }
  :host::before, :host::after { content: none !important; }
  @media print { :host { display: none !important; } }
  * { box-sizing: border-box; }
  [hidden] { display: none !important; }

  aside, .launcher {
    --line: light-dark(#d0d5dd, #475467);
    --soft: light-dark(#f2f4f7, #263041);
    --muted: light-dark(#475467, #c2c9d6);
    --accent: light-dark(#4338ca, #b4b9ff);
    position: fixed; right: 12px; bottom: 12px; z-index: 2147483647; direction: ltr;
    color-scheme: light dark; font: 13px/1.45 system-ui, sans-serif;
    box-shadow: 0 6px 24px rgb(0 0 0 / 28%);
  }
  .launcher { padding: 9px 16px; border: 0; border-radius: 20px; background: #4338ca; color: white; font-weight: 600; }
  aside {
    display: flex; flex-direction: column; overflow: hidden; overflow-wrap: anywhere;
    width: min(400px, 100vw - 24px); max-height: calc(100dvh - 24px);
    border: 1px solid var(--line); border-radius: 10px;
    background: light-dark(white, #161d2b); color: light-dark(#101828, #f2f4f7);
  }
  header { display: flex; align-items: center; justify-content: space-between; padding: 8px 12px; }
  aside > header { border-bottom: 1px solid var(--line); }
  h2, h3, p, dl { margin: 0; }
  h2 { font-size: 14px; }
  h3 { color: var(--muted); font-size: 11px; letter-spacing: 0.05em; text-transform: uppercase; }
  code, pre, textarea { font: 12px/1.4 ui-monospace, monospace; }
  small, dd, .waiting { color: var(--muted); font-size: 12px; }
  pre { margin: 4px 0; padding: 8px; border-radius: 6px; background: var(--soft); white-space: pre-wrap; }
  dd { margin: 0 0 8px; }
  summary { padding: 5px 0; cursor: pointer; }
  summary code, dt code { font-weight: 700; }
  summary small { margin-left: 6px; white-space: nowrap; }
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }

  .tools { overflow: auto; padding: 12px; }
  .tool { border-bottom: 1px solid var(--line); }
  .tool > p { margin-bottom: 6px; }
  .support { margin-bottom: 12px; padding: 8px 10px; border-radius: 6px; background: light-dark(#fef0c7, #4a3607); }
  .support.works, .tag.good { background: light-dark(#d1fadf, #0b4228); }
  .tag { margin-left: 6px; padding: 1px 7px; border-radius: 10px; background: var(--soft); font-size: 11px; white-space: nowrap; }
  .tag.Write { background: light-dark(#fef0c7, #4a3607); }
  .tag.Consequential, .tag.bad { background: light-dark(#fee4e2, #611c15); }

  button, input, select, textarea {
    padding: 5px 9px; border: 1px solid var(--line); border-radius: 6px;
    background: transparent; color: inherit;
  }
  button, input, select { font: inherit; }
  button { cursor: pointer; }
  option { background: Canvas; }
  .example { display: block; width: 100%; margin-bottom: 6px; border-color: var(--accent); color: var(--accent); text-align: left; }
  .run { padding-inline: 18px; border: 0; background: #4338ca; color: white; }
  label { display: block; margin-bottom: 8px; }
  input:not([type="checkbox"]), select, textarea { display: block; width: 100%; }
  .actions { display: flex; align-items: baseline; gap: 14px; margin-top: 6px; }
  [role="alert"] { color: light-dark(#b42318, #fda29b); }

  .log { display: flex; flex: none; flex-direction: column; max-height: 36dvh; border-top: 1px solid var(--line); }
  .log > div { overflow: auto; padding: 0 12px 8px; }
  .log > div:empty::before { content: "None yet."; color: var(--muted); }
`);
