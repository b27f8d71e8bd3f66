// Knows which tools the page offers. It reads the manifests that the server wrote into the page,
// follows them through the swaps of htmx and Turbo, and fetches them again when they may be outdated.

import { delayListing, modelContext, safeDocument } from "./dom.js";
import { annotatedForms, toolNameOf } from "./form-tools.js";
import { exchange } from "./http.js";
import { load } from "./lazy.js";
import { setPageUser, takeReloadForUser } from "./user.js";

const BLOCKS = "script[data-webmcp]";

/** One `<script data-webmcp>` element, and the latest version of its manifest. */
class Block {
  /** Whether the manifest is that of the whole page, and not of a fragment that has its own URL. */
  followsAddress = false;
  /** The path in the address bar for which the manifest holds. */
  path = location.pathname;
  #requested = 0;
  #received = 0;

  /** @param {HTMLScriptElement} element */
  constructor(element) {
    /** @type {Manifest} */
    this.manifest = JSON.parse(element.text);
    // Turbo adds a script to the head only if no equal one is there, so a read one must differ.
    element.dataset.webmcp = "read";
  }

  async refresh() {
    const { page, include = "" } = this.manifest;
    if (!page) return;
    const turn = ++this.#requested;
    const headers = { "X-WebMCP-Manifest": include };
    const { body } = await exchange({ url: page + location.search, method: "GET", headers });
    if (!body?.tools || turn < this.#received || page !== this.manifest.page) return;
    this.#received = turn;
    this.manifest = { ...body, tools: body.tools };
  }
}

/** @type {WeakMap<Element, Block>} */
const blockOf = new WeakMap();
/** @type {(() => unknown)[]} */
const listeners = [];

/** What the last scan of the page found. */
let scanned = {
  /** @type {Element[]} */
  elements: [],
  /** @type {Block[]} */
  blocks: [],
};

/** The tools of the forms as they are now. Until the forms module says, the server's scan stands in. @type {Tool[] | undefined} */
let formTools;

/** The tools that the page offers, by name. @type {Map<string, Tool>} */
export const offeredTools = new Map();

/** Return the current version of each of the page's manifests. */
export const readManifests = () => scanned.blocks.map((block) => block.manifest);

/**
 * Call a function whenever the tools may have changed. A refresh waits for what it returns.
 * @param {() => unknown} listener
 */
export function onToolsChanged(listener) {
  listeners.push(listener);
}

/** Read the page's manifests, and keep up with the page from now on. */
export async function watchManifests() {
  new MutationObserver(scan).observe(document, { childList: true, subtree: true });
  window.navigation?.addEventListener("navigatesuccess", scan);
  addEventListener("pageshow", (event) => {
    if (event.persisted) refreshUserManifests();
  });

  readPage();
  if (takeReloadForUser()) {
    // If the page came from a cache, it still has the last user's tag and would reload for ever.
    await Promise.all(scanned.blocks.map((block) => block.refresh()));
    takeUserFrom(scanned.blocks.filter((block) => block.manifest.page));
  }
  await Promise.all([announceTools(), watchForms()]);
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (visit?.type === "back_forward") refreshUserManifests();
}

export const refreshAllManifests = () => refresh(scanned.blocks);

/** Fetch the manifests that depend on who is signed in. */
export const refreshUserManifests = () => refresh(scanned.blocks.filter((block) => block.manifest.dynamic));

/** Keep the present tools at the present address, which a tool's result has just changed. */
export function keepManifestsAtAddress() {
  for (const block of scanned.blocks) block.path = location.pathname;
}

/** @param {Block[]} blocks */
function refresh(blocks) {
  const refreshed = Promise.all(blocks.map((block) => block.refresh())).then(announceTools);
  if (blocks.length) delayListing(refreshed);
  return refreshed;
}

function scan() {
  const before = scanned;
  readPage();
  const { elements, blocks } = scanned;
  // A block that outlasts a change of address was outside the swap, so it describes the last page.
  const leftBehind = blocks.filter((block) => block.followsAddress && block.path !== location.pathname);
  const same = elements.length === before.elements.length && elements.every((each) => before.elements.includes(each));
  if (same && !leftBehind.length) return;

  for (const block of leftBehind) block.path = block.manifest.page = location.pathname;
  if (leftBehind.length) setTimeout(refreshAllManifests);
  else if (before.blocks.length) setTimeout(refreshUserManifests);
  announceTools();
  watchForms();
}

/** Load the module that follows the forms, if an agent may come or the server has missed a form. */
async function watchForms() {
  if (formTools || !readManifests().some((manifest) => manifest.forms)) return;
  if (modelContext() || annotatedForms().some((form) => !offeredTools.has(toolNameOf(form)))) await load("forms");
}

/** @param {Tool[]} tools */
export function offerForms(tools) {
  formTools = tools;
  announceTools();
}

/** Find the manifests and annotated forms that are in the page now. */
function readPage() {
  // Turbo leaves the manifests of earlier pages in the head, so only the last one there counts.
  const inHead = [...safeDocument.querySelectorAll(`head ${BLOCKS}`)];
  const current = inHead.pop();
  const elements = [...safeDocument.querySelectorAll(`${BLOCKS}, form[toolname]`)].filter(
    (element) => !inHead.includes(element),
  );
  const added = [];
  const blocks = [];
  for (const element of elements) {
    if (!(element instanceof HTMLScriptElement)) continue;
    const block = blockOf.get(element) ?? new Block(element);
    if (!blockOf.has(element)) added.push(block);
    blockOf.set(element, block);
    block.followsAddress ||= element === current || isCurrentPath(block.manifest.page);
    blocks.push(block);
  }
  if (added.length) takeUserFrom(added);
  scanned = { elements, blocks };
}

/** @param {string} [path] The server escapes more characters in a path than the browser does. */
function isCurrentPath(path = "") {
  try {
    return decodeURIComponent(path) === decodeURIComponent(location.pathname);
  } catch {
    return false;
  }
}

/** @param {Block[]} blocks */
function takeUserFrom(blocks) {
  setPageUser(blocks.map((block) => block.manifest.user).find(Boolean) ?? "");
}

/** Work out the tools from the manifests, and tell the listeners. The first tool of a name wins. */
async function announceTools() {
  const served = readManifests().flatMap(({ tools, csrf }) => tools.map((tool) => ({ ...tool, csrf })));
  const names = annotatedForms().map(toolNameOf);
  const forms = formTools ?? served.filter((tool) => tool.form && names.includes(tool.name));
  offeredTools.clear();
  for (const tool of [...served.filter((each) => !each.form), ...forms]) {
    if (!offeredTools.has(tool.name)) offeredTools.set(tool.name, tool);
  }
  await Promise.all(listeners.map((listener) => listener()));
}
