// Keeps the id of each write until its outcome is known, so that a retry cannot write again.
//
// An id is "in doubt" if a request that carried it may have run without the agent learning the result.

import { pageUser, randomId, StoredValue } from "../runtime.js";

/** @typedef {{key: string, id: string, user: string, inDoubt: boolean, saved: number}} Entry */

/** The server keeps its record of a call for as long. */
const MILLISECONDS_KEPT = 24 * 60 * 60 * 1000;
const MAX_ENTRIES_NOT_IN_DOUBT = 100;

const stored = new StoredValue("webmcp:calls");

/** The id of one write, which is the same as that of an earlier try if that is still unsettled. */
export class CallId {
  #user;

  /** @param {string} key From `keyFor`. */
  constructor(key) {
    // A session may end or begin between two tries, so nobody's tag matches everybody's.
    const user = pageUser();
    const earlier = readEntries().find((entry) => entry.key === key && (entry.user === user || !entry.user || !user));
    this.key = key;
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
    const own = { key: this.key, id: this.id, user: this.#user, inDoubt, saved: Date.now() };
    const entries = [...entriesBesides(this.id), own];
    const oldest = entries.filter((entry) => !entry.inDoubt).slice(0, -MAX_ENTRIES_NOT_IN_DOUBT);
    stored.write(entries.filter((entry) => !oldest.includes(entry)));
  }
}

/**
 * Forget an id, so that the same input makes a new write.
 * @param {string} id
 */
export function releaseCallId(id) {
  stored.write(entriesBesides(id));
}

/** @param {string} id */
const entriesBesides = (id) => readEntries().filter((entry) => entry.id !== id);

/** @returns {Entry[]} */
function readEntries() {
  /** @type {Entry[]} */
  const entries = stored.read() ?? [];
  return entries.filter((entry) => Date.now() - entry.saved < MILLISECONDS_KEPT);
}
