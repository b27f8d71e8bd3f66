// Values that last as long as the tab.

/** A JSON value in sessionStorage. If storage is refused or full, it lasts as long as the page. */
export class StoredValue {
  #key;
  /** @type {{value: any} | null} */
  #unsaved = null;

  /** @param {string} key */
  constructor(key) {
    this.#key = key;
  }

  /** @returns {any} The value, or null if there is none. */
  read() {
    if (this.#unsaved) return this.#unsaved.value;
    try {
      return JSON.parse(sessionStorage.getItem(this.#key) ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {any} value */
  write(value) {
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(value));
      this.#unsaved = null;
    } catch {
      this.#unsaved = { value };
    }
  }
}
