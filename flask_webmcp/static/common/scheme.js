// Tells whether the page is light or dark.

import { safeDocument } from "../runtime.js";

/** Many dark pages declare no `color-scheme`, but all of them have light text. */
export function pageScheme() {
  // A canvas turns a colour in any notation into red, green and blue.
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  canvas.fillStyle = getComputedStyle(safeDocument.body).color;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140 ? "dark" : "light";
}
