// Takes back the names that Chromium 156 takes from our tools.
//
// When a form changes or leaves the page, that version removes whichever tool has the form's name,
// even if it is ours, and then registers its own. Later versions leave ours alone.

import { annotatedForms, browserHasFormTools, modelContext, registered, unregister, updateRegistrations } from "../runtime.js";

/** @type {Promise<void>} */
let lastCheck = Promise.resolve();
let isCheckDue = false;
/** Whether the page has ever had a form that Chromium makes a tool of. */
let hasHadForms = false;

/** Check the browser's list once Chromium has seen a change to the page, which it does in a later task. */
export function reclaimNamesSoon() {
  hasHadForms ||= annotatedForms().length > 0;
  if (isCheckDue || !hasHadForms || !browserHasFormTools() || !modelContext()?.getTools) return;
  isCheckDue = true;
  // A browser that refuses to list its tools has none of ours to take.
  lastCheck = new Promise((resolve) => setTimeout(resolve)).then(reclaimNames).catch(() => {});
}

/** Return a promise that the changes so far have been checked. */
export const namesReclaimed = () => lastCheck;

async function reclaimNames() {
  isCheckDue = false;
  const before = [...registered];
  /** @type {Json[]} */
  const listed = await modelContext()?.getTools();
  // Each of our tools has annotations, and Chromium's form tools have none.
  const ours = new Set(listed.filter((tool) => tool.annotations).map((tool) => tool.name));
  const lost = before.filter(([name, registration]) => !ours.has(name) && registered.get(name) === registration);
  // Ending our registration frees the name, whoever has it now.
  for (const [name] of lost) unregister(name);
  if (lost.length) await updateRegistrations();
}
