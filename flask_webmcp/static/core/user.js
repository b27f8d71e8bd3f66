// Remembers whom the page was rendered for, so that the server can refuse a write as anyone else.

import { StoredValue } from "./storage.js";

const reloadedForUser = new StoredValue("webmcp:reloaded");
let tag = "";

/** Return the server's opaque tag for the user that the page shows. It is empty for nobody. */
export const pageUser = () => tag;

/** @param {string} newTag */
export function setPageUser(newTag) {
  tag = newTag;
}

/** Tell the next page in this tab that it was loaded because the user had changed. */
export function noteReloadForUser() {
  reloadedForUser.write(true);
}

/** Return whether this page was loaded because the user had changed. It says so only once. */
export function takeReloadForUser() {
  const noted = Boolean(reloadedForUser.read());
  if (noted) reloadedForUser.write(false);
  return noted;
}
