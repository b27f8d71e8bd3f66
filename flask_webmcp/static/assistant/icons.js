// Buttons that show a picture. A page's Content Security Policy may forbid images, but not inline SVG.

import { element } from "../common/dom.js";
import { safeDocument } from "../runtime.js";

const SVG = "http://www.w3.org/2000/svg";
const PATHS = {
  send: "M12 19V5M6 11l6-6 6 6",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM6 11a6 6 0 0 0 12 0M12 17v4",
  voice: "M4 10v4h3l5 4V6l-5 4zM16 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
};

/**
 * @param {keyof typeof PATHS} icon
 * @param {string} label
 * @param {() => void} onclick
 */
export function iconButton(icon, label, onclick) {
  const [picture, path] = ["svg", "path"].map((tag) => safeDocument.createElementNS(SVG, tag));
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.ariaHidden = "true";
  path.setAttribute("d", PATHS[icon]);
  picture.append(path);
  return element("button", { type: "button", className: `icon ${icon}`, ariaLabel: label, title: label, onclick }, picture);
}
