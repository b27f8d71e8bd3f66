// Waits for a page's script that answers a change to its form only after a request or a render.

/**
 * Try something after each change to the page, until it works or the time is up.
 * @param {() => boolean} attempt It is also made at once.
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export async function tryUntil(attempt, milliseconds) {
  if (attempt()) return;
  /** @type {PromiseWithResolvers<void>} */
  const { promise: ended, resolve: end } = Promise.withResolvers();
  const timer = setTimeout(end, milliseconds);
  const observer = new MutationObserver(() => {
    if (attempt()) end();
    // What the attempt itself has changed is no reason for another.
    observer.takeRecords();
  });
  observer.observe(document, { attributeFilter: ["disabled"], childList: true, subtree: true });
  await ended;
  observer.disconnect();
  clearTimeout(timer);
}
