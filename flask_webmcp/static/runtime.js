// Registers the page's tools with the browser and carries their calls to Flask.

/** @typedef {Record<string, any>} Json */

const BY_CODE = {
  401: "unauthenticated", 403: "forbidden", 404: "not_found", 413: "invalid_input", 429: "rate_limited",
};
const manifests = new WeakMap();
const tools = new Map();
const registered = new Map();
const running = new Set();
// The ids of writes with no final answer, by tool and input.
const unsettled = new Map();
let blocks = [];
let elements = [];
let path = location.pathname;
let failedImports = 0;
let token, policy, refreshing, forms, leave, leaveTimer;

/** @type {(name: string, detail: Json) => void} */
const emit = (name, detail) => document.dispatchEvent(new CustomEvent(`webmcp:${name}`, { detail }));

/** @type {(status: string, error: string, retryable?: boolean) => Json} */
export const failure = (status, error, retryable = false) => ({ status, error, retryable });
export const cancelled = () => failure("cancelled", "The call was withdrawn.", true);
const unavailable = () => failure("unavailable", "The site did not answer. Try again later.", true);

/** @type {(name: string) => Promise<Json>} */
const load = (name) => import(`./${name}/${name}.js#${failedImports}`).catch((error) => {
  failedImports++;
  throw error;
});

/** Make the registered tools equal to the manifests. */
async function sync() {
  const context = document.modelContext ?? navigator.modelContext;
  tools.clear();
  for (const manifest of blocks.map((block) => manifests.get(block))) {
    for (const tool of manifest.tools) {
      if (tool.form && !document.querySelector(`form[toolname="${tool.name}"]`)) continue;
      if (!tools.has(tool.name)) tools.set(tool.name, { ...tool, csrf: manifest.csrf });
    }
  }
  for (const [name, { text, control }] of registered) {
    if (text === JSON.stringify(tools.get(name))) continue;
    // Some browsers fail a running call when its tool is removed.
    if ([...running].some((run) => run.name === name)) continue;
    registered.delete(name);
    control.abort();
    try { context.unregisterTool?.(name); } catch {}
  }
  if (context) await Promise.all([...tools.values()].map(async (tool) => {
    const { name } = tool;
    if (registered.has(name)) return;
    const control = new AbortController();
    const { signal } = control;
    registered.set(name, { text: JSON.stringify(tool), control });
    try {
      if (tool.form && (forms = await load("forms")).isNative) return;
      const execute = (input, options) => call(name, input, options);
      await context.registerTool({ ...tool, execute }, { signal });
    } catch (error) {
      if (!signal.aborted) console.error(`WebMCP could not register ${name}:`, error);
    }
  }));
}

/** Follow the manifests and forms through swaps. Turbo leaves old manifests in the head. */
function scan() {
  const last = [...document.head.querySelectorAll("script[data-webmcp]")].pop();
  const found = [...document.querySelectorAll("script[data-webmcp], form[toolname]")]
    .filter((element) => element === last || !document.head.contains(element));
  const moved = last && path !== location.pathname;
  const same = found.length === elements.length && found.every((element) => elements.includes(element));
  if (same && !moved) return;
  if (blocks.length) setTimeout(refresh, 0, moved);
  elements = found;
  blocks = found.filter((element) => element.matches("script"));
  for (const block of blocks) {
    if (!manifests.has(block)) manifests.set(block, JSON.parse(block.text));
    block.dataset.webmcp = "read";
  }
  if (moved) manifests.get(last).page = path = location.pathname;
  return sync();
}

/** @param {boolean} all Not only the manifests that depend on the user. */
async function refresh(all) {
  const turn = refreshing = {};
  await Promise.allSettled(blocks.map(async (block) => {
    const { page, include, dynamic } = manifests.get(block);
    if (!page || !(all || dynamic)) return;
    const manifest = await ask(page + location.search, { headers: { "X-WebMCP-Manifest": include } });
    if (turn === refreshing && manifest.tools) manifests.set(block, manifest);
  }));
  await sync();
}

/** Our reply, or the code of a foreign one. @type {(url: string, options?: Json) => Promise<Json>} */
async function ask(url, options) {
  const response = await fetch(url, {
    mode: "same-origin", referrerPolicy: "same-origin", cache: "no-store", redirect: "manual", ...options,
  });
  return response.headers.has("X-WebMCP-Status") ? response.json() : { code: response.status };
}

/** @type {(tool: Json, request: Json, signal?: AbortSignal, renewed?: boolean) => Promise<Json>} */
export async function send(tool, request, signal, renewed) {
  const read = tool.effect === "read_only";
  const headers = { ...request.headers };
  if (tool.csrf && request.method !== "GET") {
    token ??= (await ask(tool.csrf.url).catch(() => ({}))).token;
    if (token) headers[tool.csrf.header] = token;
  }
  if (signal?.aborted) return cancelled();
  const options = { ...request, headers, signal: read ? signal : null };
  const reply = await ask(request.url, options).catch(() => ({ code: 503 }));
  if (reply._page?.csrf && !renewed) {
    token = reply._page.csrf;
    return send(tool, request, signal, true);
  }
  if (reply.status) return reply;
  const doubt = "This may or may not have taken effect. Check before doing it again.";
  if (!read) return failure("unknown_outcome", doubt, tool.idempotent);
  if (signal?.aborted) return cancelled();
  if (reply.code > 501) return unavailable();
  const error = `The site answered with HTTP ${reply.code}. Tell the person.`;
  return failure(BY_CODE[reply.code] ?? "failed", error, reply.code === 429);
}

/**
 * A retry keeps the id of a write that may have run.
 * @type {(tool: Json, input: Json, request: Json, signal?: AbortSignal) => Promise<Json>}
 */
export async function deliver(tool, input, request, signal) {
  if (tool.effect === "read_only") return send(tool, request, signal);
  const key = JSON.stringify([tool.name, input], (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value);
  const { id = crypto.getRandomValues(new Uint32Array(4)).join("-"), doubted } = unsettled.get(key) ?? {};
  unsettled.delete(key);
  request.headers["X-WebMCP-Call"] = id;
  let reply = await send(tool, request, signal);
  if (reply._page?.confirm) {
    reply = await load("confirm")
      .then((module) => module.confirm(tool, input, request, reply, signal), unavailable);
  }
  const unknown = reply.status === "unknown_outcome";
  if (unknown ? !doubted : reply.retryable || signal?.aborted) {
    unsettled.set(key, { id, doubted: doubted || unknown });
  }
  return reply;
}

/** @type {(tool: Json, input: Json) => Json} */
export const post = ({ url, name }, input) => ({
  url,
  method: "POST",
  body: JSON.stringify(input),
  headers: { "Content-Type": "application/json", "X-WebMCP-Tool": name },
});

/** @type {(name: string, input?: Json, options?: {signal?: AbortSignal}) => Promise<Json>} */
async function call(name, input = {}, options) {
  const tool = tools.get(name);
  const signal = options?.signal;
  if (!tool) return failure("not_found", `This page has no tool ${name}. List the tools again.`);
  return track(tool, input, async (run) => {
    if (tool.form) return load("forms").then((module) => (forms = module).call(tool, input, signal, run), unavailable);
    if (!tool.view) return deliver(tool, input, post(tool, input), signal);
    const reply = await send({ ...tool, effect: "read_only" }, post(tool, input), signal);
    return reply._page?.send ? deliver(tool, input, reply._page.send, signal) : reply;
  }, signal);
}

/** @type {(tool: Json, input: Json, start: Function, signal?: AbortSignal) => Promise<Json>} */
export async function track({ name, effect, form }, input, start, signal) {
  const read = effect === "read_only";
  emit("call", { name, input });
  clearTimeout(leaveTimer);
  for (const run of running) run.stale ||= read && run.name === name;
  const run = { name, form };
  running.add(run);
  const { _page: page = {}, ...result } = await start(run);
  if (run.stale) result.stale = true;
  else if (!(read && signal?.aborted)) follow(page);
  try {
    let data;
    emit("result", { name, input, result, respondWith: (promise) => { data = Promise.resolve(promise); } });
    if (data) result.data = await data;
  } catch (error) {
    console.error(error);
  }
  if (!read || result.retryable === false && result.status !== "invalid_input") await refresh();
  running.delete(run);
  if (!tools.has(name) || !read) setTimeout(sync);
  run.done?.();
  // Every answer must reach the agent before the page goes.
  if (leave && [...running].every((run) => run.form)) leaveTimer = setTimeout(() => (leave = void leave?.()), 100);
  return result;
}

/** @param {Json} page */
function follow({ show = [], url, navigate, land }) {
  for (const [selector, html] of show) {
    try {
      policy ??= window.trustedTypes?.createPolicy("flask-webmcp", { createHTML: (html) => html });
      const element = document.querySelector(selector);
      element.innerHTML = policy?.createHTML(html) ?? html;
      window.htmx?.process(element);
    } catch (error) {
      console.error(`WebMCP could not show ${selector}:`, error);
    }
  }
  for (const target of [url, navigate].filter(Boolean)) {
    const link = Object.assign(document.createElement("a"), { href: target });
    if (link.origin !== location.origin) console.error(`WebMCP could not show ${target}: another origin.`);
    else if (target === navigate) land = () => location.assign(link);
    else history.replaceState(history.state, "", link);
  }
  if (url) path = location.pathname;
  leave = land ?? leave;
}

if (!window.flaskWebMCP?.call) {
  window.flaskWebMCP = { tools: () => structuredClone([...tools.values()]), call, refresh: () => refresh(true) };
  document.addEventListener("input", ({ target }) => {
    for (const run of running) run.stale ||= !!target.closest?.(`[data-webmcp-watch~="${run.name}"]`);
  }, true);
  // An agent can submit a form before the forms module is here.
  addEventListener("submit", (event) => {
    if (forms || !event.agentInvoked || event.defaultPrevented) return;
    if (!tools.has(event.target.getAttribute("toolname"))) return;
    event.preventDefault();
    event.respondWith(load("forms").then((module) => module.catchUp(event)));
  });
  new MutationObserver(scan).observe(document, { childList: true, subtree: true });
  window.navigation?.addEventListener("navigatesuccess", scan);
  addEventListener("pageshow", (event) => event.persisted && refresh());
  Promise.resolve(scan()).then(() => {
    emit("ready", {});
    if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") refresh();
  });
}
