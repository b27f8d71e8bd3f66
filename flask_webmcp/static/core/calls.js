// Where a call begins: it finds the tool, and hands the call to the code for that kind of tool.

import { failure, notLoaded } from "./envelopes.js";
import { load } from "./lazy.js";
import { offeredTools, refreshAllManifests } from "./manifests.js";
import { hasBegunToLeave, withDestination } from "./navigation.js";
import { track } from "./runs.js";
import { postInput, sendRead } from "./send.js";

/**
 * Call one of the page's tools. Failures are returned as envelopes, and never thrown.
 * @param {string} name
 * @param {Json} [input]
 * @param {{signal?: AbortSignal}} [options]
 * @returns {Promise<Reply>}
 */
export async function call(name, input = {}, options = {}) {
  // The page may be gone at any moment, so only an answer that is given at once can be heard.
  if (hasBegunToLeave()) return withDestination(failure("unavailable", "The page is leaving, so nothing was done.", true));
  const tool = offeredTools.get(name);
  if (!tool) return withDestination(failure("not_found", `This page has no tool ${name}. List the tools again.`));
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

/**
 * Carry out a call's requests.
 * @param {Sender} tool
 * @param {Json} input With the tool's name and the request's URL, this identifies a write.
 * @param {Outgoing} request The call's first.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Reply>}
 */
export async function deliver(tool, input, request, signal) {
  if (tool.effect !== "read_only") return (await load("writes"))?.write(tool, input, request, signal) ?? notLoaded();
  const steps = await stepsOf(tool, request, (step) => sendRead(tool, step, signal), signal);
  return steps?.follow(request) ?? notLoaded();
}

/**
 * Return what follows a call's requests. Only an exposed view's call has more than one.
 * @param {Sender} tool
 * @param {Outgoing} first
 * @param {(request: Outgoing) => Promise<Reply>} send
 * @param {AbortSignal} [signal]
 */
export async function stepsOf(tool, first, send, signal) {
  if (!tool.view) return { last: first, follow: send };
  const views = await load("views");
  return views && new views.Steps(first, send, signal);
}
