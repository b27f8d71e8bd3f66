// Keeps the id of each write until its outcome is known, so that a retry cannot write again.
//
// An id is "in doubt" if a request that carried it may have run without the agent learning the result.

import { randomId } from "./http.js";
import { StoredValue } from "./storage.js";
import { pageUser } from "./user.js";

/** @typedef {{key: string, id: string, user: string, inDoubt: boolean, saved: number}} Entry */

/** The server keeps its record of a call for as long. */
const MILLISECONDS_KEPT = 24 * 60 * 60 * 1000;
const MAX_ENTRIES_NOT_IN_DOUBT = 100;

const stored = new StoredValue("webmcp:calls");

/** The id of one write, which is the same as that of an earlier try if that is still unsettled. */
export class CallId {
  #key;
  #user;

  /** @param {string} key From `keyFor`. */
  constructor(key) {
    // A session may end or begin between two tries, so nobody's tag matches everybody's.
    const user = pageUser();
    const earlier = readEntries().find((entry) => entry.key === key && (entry.user === user || !entry.user || !user));
    this.#key = key;
    this.#user = earlier?.user || user;
    this.id = earlier?.id ?? randomId();
    this.wasInDoubt = earlier?.inDoubt ?? false;
  }

  /**
   * Save the id for the next try.
   * @param {boolean} mayHaveRun Whether this try puts the id in doubt.
   */
  keep(mayHaveRun) {
    const inDoubt = mayHaveRun || this.wasInDoubt;
    const entries = [...this.#others(), { key: this.#key, id: this.id, user: this.#user, inDoubt, saved: Date.now() }];
    const oldest = entries.filter((entry) => !entry.inDoubt).slice(0, -MAX_ENTRIES_NOT_IN_DOUBT);
    stored.write(entries.filter((entry) => !oldest.includes(entry)));
  }

  /** Forget the id, so that the same input makes a new write. */
  release() {
    stored.write(this.#others());
  }

  #others() {
    return readEntries().filter((entry) => entry.id !== this.id);
  }
}

/** @returns {Entry[]} */
function readEntries() {
  /** @type {Entry[]} */
  const entries = stored.read() ?? [];
  return entries.filter((entry) => Date.now() - entry.saved < MILLISECONDS_KEPT);
}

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
