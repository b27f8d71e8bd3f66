// A panel for developers: this page's tools, a way to run them, and a log of calls.

import { h } from "./dom.js";
import { asText, examplesOf, formFor } from "./input.js";
import { CallLog } from "./log.js";
import { styles } from "./styles.js";
import { support } from "./support.js";
import "../runtime.js";

/** @typedef {Record<string, any>} Json */

const EFFECTS = { read_only: "Read-only", write: "Write", consequential: "Consequential" };
const OPEN = "webmcp:inspector:open";

const log = new CallLog();
const status = h("div", { className: "support", role: "status" });
const toolList = h("div");
const absentList = h("div");
const launcher = h("button", { className: "launcher", onclick: () => toggle(true) });
const closer = h("button", { onclick: () => toggle(false) }, "Close");
const panel = h(
  "aside",
  { hidden: true, ariaLabel: "WebMCP inspector" },
  h("header", {}, h("h2", {}, "WebMCP inspector"), closer),
  h("div", { className: "tools" }, status, h("h3", {}, "Tools on this page"), toolList, absentList),
  log.element,
);
let shown;

/** @type {(open: boolean, focus?: boolean) => void} */
function toggle(open, focus = true) {
  panel.hidden = !open;
  launcher.hidden = open;
  if (focus) (open ? closer : launcher).focus();
  try {
    sessionStorage[OPEN] = open ? "yes" : "";
  } catch {
    // Without storage the panel starts closed on each page.
  }
}

/** @type {(tool: Json, input: Json) => Promise<Json>} */
function run({ name }, input) {
  log.expect(input);
  return window.flaskWebMCP.call(name, input);
}

/** @type {(tool: Json, open: boolean) => HTMLElement} */
function toolView(tool, open) {
  const form = formFor(tool.inputSchema, (input) => run(tool, input));
  const examples = examplesOf(tool.inputSchema).map((input) => {
    const words = Object.values(input).map(asText);
    const onclick = () => (form.show(input), run(tool, input));
    return h("button", { className: "example", onclick }, `Try: ${words.join(" · ")}`);
  });
  const tags = [tool.form && "Form", EFFECTS[tool.effect]].filter(Boolean);
  return h(
    "details",
    { className: "tool", open, id: tool.name },
    h("summary", {}, h("code", {}, tool.name), ...tags.map((tag) => h("span", { className: `tag ${tag}` }, tag))),
    h("p", { dir: "auto" }, tool.description),
    ...examples,
    h("details", { open: !examples.length }, h("summary", {}, "Input"), form.element),
    h("details", {}, h("summary", {}, "Schema"), h("pre", { tabIndex: 0 }, JSON.stringify(tool.inputSchema, null, 2))),
  );
}

/**
 * Why each of the app's other tools is not here.
 * @param {Json[]} tools
 * @param {boolean} changed The tools are no longer those that the page was rendered with.
 * @returns {Promise<[string, string][]>}
 */
async function absences(tools, changed) {
  const manifests = [...document.querySelectorAll("script[data-webmcp]")].map(({ text }) => JSON.parse(text));
  let manifest = manifests.findLast(({ inspector }) => inspector);
  if (changed && manifest?.dynamic && manifest.page) {
    const headers = { "X-WebMCP-Manifest": manifest.include };
    manifest = await fetch(manifest.page + location.search, { headers }).then((reply) => reply.json()).catch(() => manifest);
  }
  const reasons = new Map(Object.entries(manifest?.inspector?.absent ?? {}));
  for (const form of document.querySelectorAll("form[toolname]")) {
    const reason = "Turn on WEBMCP_DECLARATIVE_FORMS, and run 'flask webmcp check' on this page.";
    reasons.set(form.getAttribute("toolname"), `The server made no tool of this form. ${reason}`);
  }
  return [...reasons].filter(([name]) => !tools.some((tool) => tool.name === name));
}

/** Redraw the lists if the page's tools have changed. */
async function update() {
  const tools = window.flaskWebMCP.tools();
  const state = JSON.stringify([tools, location.pathname]);
  if (state === shown) return;
  const changed = shown !== undefined;
  shown = state;
  launcher.textContent = `WebMCP · ${tools.length} ${tools.length === 1 ? "tool" : "tools"}`;
  const first = tools.find((tool) => examplesOf(tool.inputSchema).length) ?? tools[0];
  toolList.replaceChildren(...tools.map((tool) => toolView(tool, tool === first)));
  if (!tools.length) toolList.append(h("p", {}, "None."));

  const absent = await absences(tools, changed);
  const rows = absent.flatMap(([name, reason]) => [h("dt", {}, h("code", {}, name)), h("dd", {}, reason)]);
  const summary = h("summary", {}, `Not on this page (${absent.length})`);
  absentList.replaceChildren(absent.length ? h("details", {}, summary, h("dl", {}, ...rows)) : "");
}

async function start() {
  // Beside the body, it outlasts the swaps of htmx and Turbo.
  const host = document.documentElement.appendChild(h("webmcp-inspector", { lang: "en" }));
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [styles];
  root.append(launcher, panel);
  for (const type of ["keydown", "keyup", "keypress", "input"]) {
    root.addEventListener(type, (event) => {
      event.stopPropagation();
      if (type === "keydown" && event.key === "Escape") toggle(false);
    });
  }
  try {
    toggle(Boolean(sessionStorage[OPEN]), false);
  } catch {
    toggle(false, false);
  }
  update();
  // The runtime has no event for a change of tools, and a browser without WebMCP has none either.
  setInterval(update, 250);
  const { works, summary, advice } = await support();
  status.classList.toggle("works", works);
  status.append(h("b", {}, summary), " ", advice);
}

if (!document.querySelector("webmcp-inspector")) start();
