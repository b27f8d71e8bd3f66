// Safe access to forms and to the document.
//
// A field named "matches" hides its form's `matches` method, and a form or image named "head" hides
// `document.head`. The built-in members are still on the prototype, so they are read from there.

/**
 * Return a view of a node whose built-in properties and methods no element's name can hide.
 * The view is not a node, so pass the node itself to functions of the DOM.
 * @template {object} T
 * @param {T} node
 * @returns {T}
 */
export function unshadowed(node) {
  const prototype = Object.getPrototypeOf(node);
  // A proxy must agree with its target's read-only properties, so the node cannot be the target.
  return new Proxy(/** @type {T} */ ({}), {
    get(_, name) {
      const value = Reflect.get(prototype, name, node);
      return typeof value === "function" ? value.bind(node) : value;
    },
    set: (_, name, value) => Reflect.set(prototype, name, value, node),
  });
}

export const safeDocument = unshadowed(document);

/** Return the WebMCP API, if there is one. Polyfills and early versions of Chrome put it elsewhere. */
export function modelContext() {
  const places = [safeDocument.modelContext, document.modelContext, navigator.modelContext];
  return places.find((context) => typeof context?.registerTool === "function");
}

/**
 * Have the browser's own agent wait before it lists the tools, where the browser can do that.
 * @param {Promise<unknown>} settled
 */
export function delayListing(settled) {
  try {
    modelContext()?.waitForToolsUntil?.(settled);
  } catch {
    // It throws if a permissions policy turns tools off.
  }
}

/**
 * Send one of the public `webmcp:` events.
 * @param {string} name
 * @param {Json} detail
 */
export function emit(name, detail) {
  safeDocument.dispatchEvent(new CustomEvent(`webmcp:${name}`, { detail }));
}
