// Tells whether the person's next key is meant for some text. If so, no button may take the focus.

import { safeDocument, unshadowed } from "../runtime.js";

const MILLISECONDS_OF_A_PAUSE = 800;
const PANELS = "webmcp-assistant, webmcp-inspector";

/** @param {EventTarget | null} target An element as the document sees it, outside any shadow root. */
export const isPanel = (target) => target instanceof Element && unshadowed(target).matches(PANELS);

/** Return whether the focus is in a text field, or in a panel of ours, where a key may be on its way to Stop. */
export function mayBeTyping() {
  let focused = safeDocument.activeElement;
  if (isPanel(focused)) return true;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return Boolean(focused && unshadowed(focused).matches(":read-write, iframe"));
}

/** Wait until the person has stopped typing, before taking the keyboard or their field from them. */
export async function pauseInTyping() {
  let hasTyped = mayBeTyping();
  const listening = new AbortController();
  addEventListener("input", () => (hasTyped = true), { capture: true, signal: listening.signal });
  while (hasTyped) {
    hasTyped = false;
    await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_OF_A_PAUSE));
  }
  listening.abort();
}
