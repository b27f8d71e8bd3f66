// Follows the requests of an exposed view's call. The server's reply to each holds the next one, or a
// question for the person.

import { cancelled, failure, load, notLoaded } from "../runtime.js";
import { followView } from "./follow.js";

export { followView };

export class Steps {
  #send;
  #signal;
  /** @type {FormData | undefined} */
  #files;

  /**
   * @param {Outgoing} first
   * @param {(request: Outgoing) => Promise<Reply>} send
   * @param {AbortSignal} [signal]
   */
  constructor(first, send, signal) {
    /** The request that was sent last. */
    this.last = first;
    this.#send = send;
    this.#signal = signal;
  }

  /**
   * Send a request and those that follow it, up to an answer or a confirmation.
   * @param {Outgoing} request
   * @returns {Promise<Reply>}
   */
  async follow(request) {
    const reply = await this.#send(request);
    const { files, request: next } = reply._page ?? {};
    if (files && !this.#files) {
      const dialogs = await load("confirm");
      if (!dialogs) return notLoaded();
      this.#files = await dialogs.chooseFiles(files, this.#signal);
      // The form's page may have changed while the person chose, so it is read again.
      if (this.#files) return this.follow(request);
      const declined = failure("declined", "The person chose no file, so nothing was done.");
      return { ...(this.#signal?.aborted ? cancelled() : declined), input: reply.input };
    }
    if (!next) return reply;
    this.last = { ...next, body: next.fields ? this.#formBody(next.fields, next.multipart) : next.body };
    return this.follow(this.last);
  }

  /**
   * @param {[string, string | null][]} fields
   * @param {boolean} [multipart]
   */
  #formBody(fields, multipart) {
    if (!multipart) return new URLSearchParams(fields.map(([name, text]) => [name, text ?? ""]));
    const data = new FormData();
    for (const [name, text] of fields) {
      const values = text === null ? (this.#files?.getAll(name) ?? []) : [text];
      // For a field with no file, a browser sends an empty one with no name, and views count on that.
      for (const value of values.length ? values : [new File([], "")]) data.append(name, value);
    }
    return data;
  }
}
