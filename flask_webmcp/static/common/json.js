// Converts a tool's input between text and values.

/**
 * Parse JSON. A number that JavaScript would change, such as a long id, is kept as its text.
 * @param {string} text
 * @returns {unknown}
 */
export function parseJson(text) {
  return JSON.parse(text, (_key, value, /** @type {{source?: string}} */ context = {}) => {
    const isTooLarge = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return isTooLarge ? (context.source ?? value) : value;
  });
}

/**
 * Parse a tool's whole input. Blank text is an input with no parameters.
 * @param {string} text
 * @returns {Json}
 * @throws {SyntaxError} If the text is not a JSON object.
 */
export function parseInput(text) {
  const input = parseJson(text.trim() || "{}");
  if (input === null || typeof input !== "object" || Array.isArray(input)) {
    throw new SyntaxError('The input must be an object, such as {"name": "value"}.');
  }
  return input;
}

/** @param {unknown} value */
export function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}
