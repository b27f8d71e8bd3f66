// Keeps what was typed in each tool's input form, and its last failure, since many calls leave the page.

import { PrivateValue } from "../common/private.js";

/**
 * @typedef {object} Draft
 * @property {Json} [input]
 * @property {string | null} [rawText] Is set while the form shows raw JSON.
 * @property {Reply | null} [failure]
 */

/** This is wider than the server's list of names, as a false match only costs typing the value again. */
const MAY_BE_SECRET = /pass(?:w|p|c)|pwd|secret|token|otp|cv[vc]|card|key|(?<![a-z])pin/i;

export class Drafts {
  #saved;

  /** @param {() => void} onErased */
  constructor(onErased) {
    this.#saved = new PrivateValue("inspector:drafts", (isErased) => isErased && onErased());
  }

  /**
   * @param {string} name
   * @returns {Draft}
   */
  of(name) {
    return new Map(this.#saved.read()).get(name) ?? {};
  }

  /** Return the name of the tool that was used last. */
  latest() {
    return this.#saved.read()?.at(-1)?.[0];
  }

  /**
   * @param {Json} tool
   * @param {Draft} changes Passwords are left out of what is kept.
   */
  update(tool, changes) {
    const { input = {}, rawText, failure } = { ...this.of(tool.name), ...changes };
    const isSecret = (/** @type {[string, unknown]} */ [name, value]) =>
      tool.inputSchema.properties?.[name]?.format === "password" || MAY_BE_SECRET.test(name + keysIn(value));
    const plain = Object.fromEntries(Object.entries(input).filter((entry) => !isSecret(entry)));
    const isRawSafe = !MAY_BE_SECRET.test(keysIn(rawText)) && !JSON.stringify(tool.inputSchema).includes('"password"');

    const drafts = new Map(this.#saved.read());
    drafts.delete(tool.name);
    drafts.set(tool.name, { input: plain, rawText: isRawSafe ? rawText : null, failure });
    this.#saved.write([...drafts]);
  }
}

/** @param {unknown} value A value, or JSON that may be unfinished. */
function keysIn(value) {
  return String((typeof value === "string" ? value : (JSON.stringify(value) ?? "")).match(/"[^"]*"\s*:/g) ?? "");
}
