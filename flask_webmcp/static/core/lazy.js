// Loads the code that many pages never need: writes, the dialogs, form tools, exposed views and the assistant.

/** How often each module has failed to load. @type {Record<string, number>} */
const failures = { assistant: 0, confirm: 0, forms: 0, views: 0, writes: 0 };

/**
 * @template {keyof LazyModules} Name
 * @param {Name} name
 * @returns {Promise<LazyModules[Name] | null>} The module, or null if it could not be loaded.
 */
export async function load(name) {
  try {
    // A browser remembers that an import failed, so the next try needs another URL.
    return await import(`../${name}/${name}.js#${failures[name]}`);
  } catch (error) {
    failures[name]++;
    console.error(`WebMCP could not load ${name}.js:`, error);
    return null;
  }
}
