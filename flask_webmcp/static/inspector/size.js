// Says how much the page registers, and warns if some agents will not take it all.

import { element } from "../common/dom.js";
import { bytesOf, descriptors } from "../runtime.js";
import { pageManifest } from "./manifest.js";

/** Return the line about the page's tools, and a warning for each limit that they are near or past. */
export function sizeNotes() {
  const tools = descriptors();
  if (!tools.length) return [];
  const amounts = { tools: tools.length, bytes: bytesOf(tools) };
  const size = `${amounts.tools} ${amounts.tools === 1 ? "tool" : "tools"} in ${amounts.bytes.toLocaleString("en")} bytes.`;
  const near = pageManifest().inspector.limits.filter((limit) => amounts[limit.unit] > limit.warned_above);
  const warnings = near.map((limit) => element("p", { className: "limit" }, limit.consequence));
  return [element("p", { className: "note" }, size), ...warnings];
}
