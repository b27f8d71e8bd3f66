// Tells whether two calls are the same write.

/**
 * Return the key of a write. It is a hash, because the input may hold a password.
 * @param {string} url
 * @param {string} name
 * @param {Json} input The order of its keys does not matter.
 */
export function keyFor(url, name, input) {
  const text = JSON.stringify([url, name, input], (_, value) => {
    if (!value || typeof value !== "object" || Array.isArray(value)) return value;
    return Object.fromEntries(Object.keys(value).toSorted().map((key) => [key, value[key]]));
  });
  return `${hash(text, 0x9e3779b1)}-${hash(text, 0x85ebca6b)}`;
}

/**
 * Return a 32-bit hash. `crypto.subtle` is no use here, as pages served over HTTP do not have it.
 * @param {string} text
 * @param {number} multiplier A large odd number.
 */
function hash(text, multiplier) {
  let state = multiplier;
  for (let index = 0; index < text.length; index++) {
    state = Math.imul(state ^ text.charCodeAt(index), multiplier);
    state ^= state >>> 15;
  }
  return state >>> 0;
}
