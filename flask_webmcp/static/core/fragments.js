// Puts HTML that the server rendered into the page.

import { safeDocument, unshadowed } from "./dom.js";

/** The Trusted Types policy. It is made at first use, so that other pages need not allow it. @type {Json | undefined} */
let policy;

/**
 * Replace the content of the first element that matches a selector.
 * @param {string} selector
 * @param {string} html
 * @param {(element: Element) => boolean} [isProtected] Says whether the element must be left alone.
 */
export function showFragment(selector, html, isProtected) {
  try {
    const element = safeDocument.querySelector(selector);
    if (!element) throw new Error("No element matches.");
    if (isProtected?.(element)) return;
    policy ??= window.trustedTypes?.createPolicy("flask-webmcp", { createHTML: (/** @type {string} */ text) => text });
    unshadowed(element).innerHTML = policy?.createHTML(html) ?? html;
    window.htmx?.process?.(element);
  } catch (error) {
    console.error(`WebMCP could not show ${selector}:`, error);
  }
}
