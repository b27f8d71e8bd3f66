// Where a call begins: it finds the tool, and hands the call to the code for that kind of tool.

import { failure, notLoaded } from "./envelopes.js";
import { load } from "./lazy.js";
import { offeredTools, refreshAllManifests } from "./manifests.js";
import { track } from "./runs.js";
import { postInput } from "./send.js";
import { deliver } from "./writes.js";

/**
 * Call one of the page's tools. Failures are returned as envelopes, and never thrown.
 * @param {string} name
 * @param {Json} [input]
 * @param {{signal?: AbortSignal}} [options]
 * @returns {Promise<Reply>}
 */
export async function call(name, input = {}, options = {}) {
  const tool = offeredTools.get(name);
  if (!tool) return failure("not_found", `This page has no tool ${name}. List the tools again.`);
  const signal = options?.signal;

  /** @param {import("./runs.js").Run} run */
  const start = async (run) => {
    if (tool.form) return (await load("forms"))?.call(tool, input, signal, run) ?? notLoaded();
    const reply = await deliver(tool, input, postInput(tool, input), signal);
    if (!reply._page?.effect) return reply;

    // The app has been deployed since the page loaded, and the tool has another effect now. Nothing ran.
    run.effect = reply._page.effect;
    await refreshAllManifests();
    const changed = { ...(offeredTools.get(name) ?? tool), effect: run.effect };
    return deliver(changed, input, postInput(changed, input), signal);
  };
  return track(tool, input, start, signal);
}
