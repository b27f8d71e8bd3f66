// Reads what the server has put in the page's manifest for the inspector.

import { readManifests } from "../runtime.js";

/** Return the newest manifest that has a report for the inspector, or an empty one. */
export function pageManifest() {
  const manifest = readManifests().findLast(({ inspector }) => inspector);
  return { ...manifest, inspector: manifest?.inspector ?? { absent: {}, limits: [] } };
}
