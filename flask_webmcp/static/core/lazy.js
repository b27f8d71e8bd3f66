// Loads the code that many pages never need: the dialogs, form tools and exposed views.

let failures = 0;

/**
 * @param {"confirm" | "forms" | "views"} name
 * @returns {Promise<Json | null>} The module, or null if it could not be loaded.
 */
export async function load(name) {
  try {
    // A browser remembers that an import failed, so the next try needs another URL.
    return await import(`../${name}/${name}.js#${failures}`);
  } catch (error) {
    failures++;
    console.error(`WebMCP could not load ${name}.js:`, error);
    return null;
  }
}
