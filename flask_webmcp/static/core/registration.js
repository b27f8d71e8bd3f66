// Keeps the tools that are registered with the browser equal to those that the page offers.

import { call } from "./calls.js";
import { modelContext } from "./dom.js";
import { takeOverForms } from "./form-tools.js";
import { load } from "./lazy.js";
import { offeredTools } from "./manifests.js";
import { runsOf } from "./runs.js";
import { browserSignals } from "./writes.js";

/**
 * Each registered tool's definition as JSON, and the controller that unregisters it.
 * @type {Map<string, {definition: string, control: AbortController}>}
 */
const registered = new Map();

export async function updateRegistrations() {
  const context = modelContext();
  if (!context) return;
  // A polyfill frees a form's name in a mutation observer, which runs before this continues.
  if (takeOverForms()) await Promise.resolve();
  for (const [name, { definition }] of registered) {
    if (definition !== JSON.stringify(offeredTools.get(name))) unregister(context, name);
  }
  const missing = [...offeredTools.values()].filter((tool) => !registered.has(tool.name));
  await Promise.all(missing.map((tool) => register(context, tool)));
}

/**
 * @param {Json} context
 * @param {Tool} tool
 */
async function register(context, tool) {
  const { name } = tool;
  const control = new AbortController();
  registered.set(name, { definition: JSON.stringify(tool), control });
  // The forms module keeps the tool's schema up to date, so it is needed before the first call.
  if (tool.form) load("forms");
  try {
    /** @type {(input: Json, options: Json) => Promise<Json>} */
    const execute = (input, options) => {
      if (options?.signal) browserSignals.add(options.signal);
      return call(name, input, options);
    };
    await context.registerTool({ ...tool, execute }, { signal: control.signal });
  } catch (error) {
    if (control.signal.aborted) return;
    // The next update tries again, as whatever held the name may have let it go by then.
    registered.delete(name);
    console.error(`WebMCP could not register ${name}:`, error);
  }
}

/**
 * @param {Json} context
 * @param {string} name
 */
function unregister(context, name) {
  const [run] = runsOf(name);
  if (run) {
    // Some browsers fail a running call when its tool is removed, so this waits until it is answered.
    run.finished.then(() => setTimeout(updateRegistrations));
    return;
  }
  registered.get(name)?.control.abort();
  registered.delete(name);
  try {
    // Before version 148, Chrome had this method and took no signal.
    context.unregisterTool?.(name);
  } catch {
    // A browser that has both has already removed the tool.
  }
}
