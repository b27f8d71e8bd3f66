// Shows the person what an exposed view did, unless that would lose something that they have typed.

import { edited, goTo, leaveWhenFree, reload, sameOriginUrl, showFragment, unshadowed } from "../runtime.js";

/** @param {Move} follow */
export function followView({ show = [], url, cookie, reload: reloads }) {
  for (const [selector, html] of show) showFragment(selector, html, hasUnsavedTyping);
  const destination = url ? sameOriginUrl(url) : null;
  if (!(destination || reloads) || hasUnsavedTyping()) return;
  // The person may begin to type while the page waits.
  const leave = () => !hasUnsavedTyping() && (destination ? goTo(destination, cookie) : reload());
  leaveWhenFree({ url: destination ?? location, leave });
}

/** @param {Node} [container] The part of the page that is about to be replaced. */
function hasUnsavedTyping(container = document) {
  return [...edited].some(
    ([control, element]) => control.isConnected && unshadowed(container).contains(element) && isChanged(control),
  );
}

/**
 * Return whether a control differs from how the server rendered it.
 * @param {HTMLElement} control
 */
function isChanged(control) {
  if (control instanceof HTMLSelectElement) {
    const options = [...control.options];
    // A drop-down list in which no option is marked starts at its first.
    const startsAtFirst = !control.multiple && control.size < 2 && !options.some((option) => option.defaultSelected);
    if (startsAtFirst) return control.selectedIndex > 0;
    return options.some((option) => option.selected !== option.defaultSelected);
  }
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
    return control.checked !== control.defaultChecked;
  }
  if (control instanceof HTMLInputElement || control instanceof HTMLTextAreaElement) {
    return control.value !== control.defaultValue;
  }
  // An element with `contenteditable` has no default to compare with.
  return true;
}
