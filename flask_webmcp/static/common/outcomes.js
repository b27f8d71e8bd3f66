// Judges the answer to a call.

import { isSuccess } from "../runtime.js";

/**
 * A form's own script can answer with an object that has no status, which is not a failure.
 * @param {Reply} envelope
 */
export const hasWorked = (envelope) => envelope.status === undefined || isSuccess(envelope);
