// Keeps a value for as long as the tab is open, but only for the user whose it is.
//
// What was kept while nobody was signed in goes to whoever signs in. Any other change of user erases it.

import { onToolsChanged, readManifests, StoredValue } from "../runtime.js";

/** Return the server's tag for the page's user. It is empty for nobody, and undefined if the page has no manifest. */
export const pageOwner = () => readManifests().findLast((manifest) => "owner" in manifest)?.owner;

export class PrivateValue {
  /** @type {StoredValue} */
  #stored;
  #owner = pageOwner() ?? "";

  /**
   * @param {string} name
   * @param {(isErased: boolean) => void} [onNewUser] Is told of a change while this page is open.
   */
  constructor(name, onNewUser) {
    this.#stored = new StoredValue(`webmcp:${name}`);
    if (this.#stored.read()) this.write(this.read());
    onToolsChanged(() => {
      const before = this.#owner;
      this.#owner = pageOwner() ?? before;
      if (this.#owner === before) return;
      this.write(before ? null : this.read());
      onNewUser?.(before !== "");
    });
  }

  /** @returns {any} The value, or null if there is none. */
  read() {
    const { owner, value = null } = this.#stored.read() ?? {};
    return !owner || owner === this.#owner ? value : null;
  }

  /** @param {any} value */
  write(value) {
    this.#stored.write({ owner: this.#owner, value });
  }
}
