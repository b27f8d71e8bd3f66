// Finds the example calls in a tool's schema.

/**
 * The schema's own examples come first. Then the first example of each parameter makes one call,
 * the second of each makes another, and so on. A call that lacks a required value is left out.
 * @param {Json} schema
 * @returns {Json[]}
 */
export function exampleInputs({ properties = {}, required = [], examples = [] }) {
  /** @type {Json[]} */
  const combined = [];
  for (const [name, parameter] of Object.entries(properties)) {
    for (const [index, value] of (parameter.examples ?? []).entries()) {
      combined[index] ??= {};
      if (value !== null) combined[index][name] = value;
    }
  }
  return [...examples, ...combined].filter((input) =>
    required.every((/** @type {string} */ name) => name in input),
  );
}
