// Runs the tools of annotated forms: it fills a form in, submits it, and answers with an envelope.
//
// The runtime registers these tools itself, in place of the ones that Chromium derives. The reasons
// are in core/form-tools.js. To follow a call, read form-call, filling, submit-events and sending.

import { cancelled, failure } from "../runtime.js";
import { keyFor } from "../writes/keys.js";
import { watchDeclarations } from "./declarations.js";
import { formNamed } from "./form.js";
import { FormCall, latestCall } from "./form-call.js";
import { namesReclaimed } from "./reclaim.js";
import { watchSubmissions } from "./submit-events.js";
import { keptIfUnheard, receiveUnheardAnswers, takeUnheard } from "./unheard.js";

/**
 * Fill a form in, and then submit it or wait for the person to.
 * @param {Tool} tool
 * @param {Json | null} input
 * @param {AbortSignal | undefined} signal
 * @param {Json} run The runtime's record of the call.
 * @returns {Promise<Reply>}
 */
export async function call(tool, input, signal, run) {
  const key = keyFor("", tool.name, input ?? {});
  const reply = (await takeUnheard(key)) ?? (await fillOrJoin(tool, input ?? {}, key, signal, run));
  // Filling may have changed the form, and the agent's next call must not reach Chromium's own tool.
  await namesReclaimed();
  return keptIfUnheard(key, reply);
}

/**
 * @param {Tool} tool
 * @param {Json} input
 * @param {string} key
 * @param {AbortSignal | undefined} signal
 * @param {Json} run
 * @returns {Promise<Reply>}
 */
async function fillOrJoin(tool, input, key, signal, run) {
  for (;;) {
    const form = formNamed(tool.name);
    if (!form) return failure("not_found", "That form has left the page. List the tools again.");
    if (signal?.aborted) return cancelled();

    const earlier = latestCall(form);
    if (earlier?.key === key && earlier.stage !== "answered") {
      // An agent that has given up waiting calls again. The person may be halfway through their review.
      const reply = await earlier.answer;
      if (reply.status === "cancelled" && earlier.wasAborted) continue;
      // The person's review has not outdated the result.
      run.stale = false;
      return tool.effect === "read_only" ? reply : { ...reply, repeated: true };
    }
    if (earlier?.stage === "submitting") {
      // The page's script has yet to read the earlier call's values, so they must stay for now.
      await earlier.answer;
      continue;
    }
    earlier?.withdraw();
    const formCall = new FormCall(form, run, signal, key);
    formCall.fill(input);
    return formCall.answer;
  }
}

receiveUnheardAnswers();
watchSubmissions();
watchDeclarations();
