// Runs the tools of annotated forms: it fills a form in, submits it, and answers with an envelope.
//
// The runtime registers these tools itself, in place of the ones that Chromium derives. The reasons
// are in core/form-tools.js. To follow a call, read form-call, filling, submit-events and sending.

import { cancelled, failure } from "../runtime.js";
import "./declarations.js";
import { formNamed } from "./form.js";
import { FormCall, latestCall } from "./form-call.js";
import "./submit-events.js";

/**
 * Fill a form in, and then submit it or wait for the person to.
 * @param {Tool} tool
 * @param {Json | null} input
 * @param {AbortSignal | undefined} signal
 * @param {Json} run The runtime's record of the call.
 * @returns {Promise<Reply>}
 */
export async function call(tool, input, signal, run) {
  for (;;) {
    const form = formNamed(tool.name);
    if (!form) return failure("not_found", "That form has left the page. List the tools again.");
    if (signal?.aborted) return cancelled();

    const earlier = latestCall(form);
    if (earlier?.stage === "submitting") {
      // The page's script has yet to read the earlier call's values, so they must stay for now.
      await earlier.answer;
      continue;
    }
    earlier?.withdraw();
    const formCall = new FormCall(form, run, signal);
    formCall.fill(input ?? {});
    return formCall.answer;
  }
}
