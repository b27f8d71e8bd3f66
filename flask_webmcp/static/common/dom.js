// Builds elements for the assistant and the inspector.
//
// The files in this folder are shared. Each module that imports one is served with its own copy, so
// they keep no state of their own.

import { safeDocument } from "../runtime.js";

/**
 * Create an element. Nothing is parsed as HTML, so text stays text and Trusted Types allow it.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const created = Object.assign(safeDocument.createElement(tag), properties);
  created.append(...children);
  return created;
}

/**
 * Create a button that does not submit the form around it.
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(label, onclick) {
  return element("button", { type: "button", onclick }, label);
}

/**
 * Put a panel's host into the page, and return its shadow root.
 * @param {HTMLElement} host
 * @param {CSSStyleSheet} styles An adopted sheet needs nothing from the Content Security Policy.
 */
export function addHost(host, styles) {
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [styles];
  // Typing in a panel must not trigger the page's keyboard shortcuts.
  for (const type of ["keydown", "keyup", "keypress", "input"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
  // htmx and Turbo replace the body, so the host goes beside it. Before it, the first Tab reaches it.
  safeDocument.documentElement.insertBefore(host, safeDocument.body);
  return root;
}

/** @param {string} rules */
export function styleSheet(rules) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  return sheet;
}
