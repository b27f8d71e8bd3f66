// Takes the page's annotated forms over from Chromium, so that they can be registered like other tools.
//
// Chromium's own form tool cannot give a true answer. It never shows the page the agent's input, it
// silently replaces a value that a slider or a colour input cannot hold, and it reports "cancelled"
// if a script changes the form during the call, even while the POST runs.
//
// Chromium drops its tool when the form loses its `tooldescription`, so that attribute is renamed.

import { safeDocument, unshadowed } from "./dom.js";
import { offeredTools } from "./manifests.js";

const DESCRIPTION = "tooldescription";
const RENAMED = "data-webmcp-description";

/**
 * Take over each form that a manifest lists, and give back any that is no longer listed.
 * @returns {boolean} Whether any form changed hands.
 */
export function takeOverForms() {
  let changed = false;
  for (const element of safeDocument.querySelectorAll("form[toolname]")) {
    const form = unshadowed(element);
    const isOurs = offeredTools.get(form.getAttribute("toolname") ?? "")?.form;
    const [from, to] = isOurs ? [DESCRIPTION, RENAMED] : [RENAMED, DESCRIPTION];
    const description = form.getAttribute(from);
    if (description === null) continue;
    form.setAttribute(to, description);
    form.removeAttribute(from);
    changed = true;
  }
  return changed;
}
