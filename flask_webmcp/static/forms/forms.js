// Runs the tools of annotated forms: it fills a form in, submits it, and answers with an envelope.
//
// The runtime registers these tools itself, in place of the ones that Chromium derives. The reasons
// are in core/form-tools.js. To follow a call, read repeats, form-call, filling, submit-events and sending.

import { pauseInTyping } from "../common/focus.js";
import { cancelled, failure, unshadowed } from "../runtime.js";
import { watchDeclarations } from "./declarations.js";
import { formNamed } from "./form.js";
import { FormCall, latestCall } from "./form-call.js";
import { namesReclaimed } from "./reclaim.js";
import { callOnce, receiveUnheardAnswer } from "./repeats.js";
import { watchSubmissions } from "./submit-events.js";

/**
 * Fill a form in, and then submit it or wait for the person to.
 * @param {Tool} tool
 * @param {Json | null} input
 * @param {AbortSignal | undefined} signal
 * @param {Json} run The runtime's record of the call.
 * @returns {Promise<Reply>}
 */
export async function call(tool, input, signal, run) {
  let hasOwnCall = false;
  const reply = await callOnce(tool, input ?? {}, signal, () => {
    hasOwnCall = true;
    return fillInTurn(tool, input ?? {}, signal, run);
  });
  // A call that has joined another is not outdated by the person's review.
  if (!hasOwnCall && !tool.form?.autosubmit) run.stale = false;
  // Filling may have changed the form, and the agent's next call must not reach Chromium's own tool.
  await namesReclaimed();
  return reply;
}

/**
 * @param {Tool} tool
 * @param {Json} input
 * @param {AbortSignal | undefined} signal
 * @param {Json} run
 * @returns {Promise<Reply>}
 */
async function fillInTurn(tool, input, signal, run) {
  const open = formNamed(tool.name);
  // Otherwise the rest of the person's sentence would be added to the agent's value.
  if (open && unshadowed(open).matches(":focus-within")) await pauseInTyping();
  for (;;) {
    const form = formNamed(tool.name);
    if (!form) return failure("not_found", "That form has left the page. List the tools again.");
    if (signal?.aborted) return cancelled();

    const earlier = latestCall(form);
    // The page's script has yet to read the earlier call's values, and a form's writes go in turn.
    const busyStages = ["filling", "submitting", ...(tool.effect === "read_only" ? [] : ["sending"])];
    if (earlier && busyStages.includes(earlier.stage)) {
      await earlier.nextStage;
      continue;
    }
    earlier?.withdraw(failure("cancelled", "A later call has filled the form in with other values."));
    const formCall = new FormCall(form, run, signal);
    await formCall.fill(input);
    return formCall.answer;
  }
}

receiveUnheardAnswer();
watchSubmissions();
watchDeclarations();
