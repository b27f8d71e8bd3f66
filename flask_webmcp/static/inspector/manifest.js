// Reads what the server has put in the page's manifest for the inspector.

import { readManifests } from "../runtime.js";

/** @returns {Json} The newest manifest that has a report for the inspector, or an empty one. */
export function pageManifest() {
  return readManifests().findLast((manifest) => manifest.inspector) ?? { inspector: {} };
}
