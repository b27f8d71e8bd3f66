// Keeps the tools that are registered with the browser equal to those that the page offers.
//
// Some browsers turn every tool off after a few changes to the list. So a tool is registered again
// only when what an agent reads of it has changed.

import { runBrowsersCall } from "./callers.js";
import { call } from "./calls.js";
import { modelContext } from "./dom.js";
import { takeName } from "./form-tools.js";
import { load } from "./lazy.js";
import { offeredTools } from "./manifests.js";
import { runsOf } from "./runs.js";

/** Output schemas are given only if the page's tools stay within this. `_hosts.py` has the reason. */
const BYTES_WITH_ROOM = 52000;

/**
 * Each registered tool's descriptor as JSON, and the controller that unregisters it.
 * @type {Map<string, {definition: string, control: AbortController}>}
 */
export const registered = new Map();

/** @param {Json} value */
export const bytesOf = (value) => new TextEncoder().encode(JSON.stringify(value)).length;

/** Return what the browser is told of each of the page's tools. */
export function descriptors() {
  const whole = [...offeredTools.values()].map(({ name, title, description, inputSchema, annotations, outputSchema }) => {
    return { name, title, description, inputSchema, annotations, outputSchema };
  });
  return bytesOf(whole) <= BYTES_WITH_ROOM ? whole : whole.map((each) => ({ ...each, outputSchema: undefined }));
}

export async function updateRegistrations() {
  const context = modelContext();
  if (!context) return;
  const wanted = new Map(descriptors().map((descriptor) => [descriptor.name, descriptor]));
  for (const [name, { definition }] of registered) {
    if (definition !== JSON.stringify(wanted.get(name))) unregisterWhenIdle(name);
  }
  const missing = [...wanted.values()].filter(({ name }) => !registered.has(name));
  await Promise.all(missing.map((descriptor) => register(context, descriptor)));
  // This is fetched before it is needed, since by then a deploy may have taken it away.
  if (missing.some(({ name }) => offeredTools.get(name)?.effect !== "read_only")) load("writes");
}

/**
 * @param {Json} context
 * @param {Json} descriptor
 */
async function register(context, descriptor) {
  const { name } = descriptor;
  const control = new AbortController();
  const definition = JSON.stringify(descriptor);
  registered.set(name, { definition, control });
  /** @type {(input: Json, options?: Json) => Promise<Json>} */
  const execute = (input, options) => runBrowsersCall((signal) => call(name, input, { signal }), options?.signal);
  const attempt = async () => context.registerTool({ ...JSON.parse(definition), execute }, { signal: control.signal });
  try {
    await attempt().catch((error) => {
      if (control.signal.aborted || !offeredTools.get(name)?.form) throw error;
      return takeName(name, attempt);
    });
  } catch (error) {
    if (control.signal.aborted) return;
    // The next update tries again, as whatever held the name may have let it go by then.
    registered.delete(name);
    console.error(`WebMCP could not register ${name}:`, error);
  }
}

/**
 * Some browsers fail a running call when its tool is removed, so this waits until it is answered.
 * @param {string} name
 */
function unregisterWhenIdle(name) {
  const [run] = runsOf(name);
  if (run) run.finished.then(() => setTimeout(updateRegistrations));
  else unregister(name);
}

/** @param {string} name */
export function unregister(name) {
  registered.get(name)?.control.abort();
  registered.delete(name);
  try {
    // Before version 148, Chrome had this method and took no signal.
    modelContext()?.unregisterTool?.(name);
  } catch {
    // A browser that has both has already removed the tool.
  }
}
