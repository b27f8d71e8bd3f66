// The inspector's Chat view: the transcript, the Ask box and its buttons.

import { button, element } from "../dom.js";
import { pageManifest } from "../manifest.js";
import { onEachVisit, stored } from "../storage.js";
import { Conversation } from "./conversation.js";
import { Transcript } from "./transcript.js";

const savedBox = stored("box");

export class AskView {
  #transcript = new Transcript();
  #conversation = this.#loadConversation();
  #box = element("textarea", {
    ariaLabel: "Ask",
    placeholder: `Ask ${pageManifest().inspector.ask?.model} to use this page`,
    dir: "auto",
    enterKeyHint: "send",
  });
  #activity = element("small", { role: "status" });
  #sendButton = element("button", { className: "primary", onclick: () => this.#send() }, "Send");
  #stopButton = button("Stop", () => this.#conversation.stop());
  #clearButton = button("Clear", () => this.#clear());

  element = element(
    "div",
    { className: "view" },
    this.#transcript.element,
    element(
      "div",
      { className: "composer" },
      this.#box,
      element("div", {}, this.#activity, this.#stopButton, this.#sendButton, this.#clearButton),
    ),
  );

  start() {
    this.#box.addEventListener("keydown", (event) => {
      // In an input method, such as those for Chinese, Enter chooses the characters.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#send();
    });
    addEventListener("pagehide", () => {
      const hasFocus = this.#conversation.isAnswering && this.#box.matches(":focus");
      savedBox.write({ text: this.#box.value, hasFocus });
      this.#conversation.leave();
    });
    onEachVisit(() => {
      const { text = "", hasFocus = false } = savedBox.read() ?? {};
      this.#box.value = text;
      if (hasFocus) this.#box.focus();
      this.#resume();
    });
  }

  #send() {
    const question = this.#box.value.trim();
    if (this.#conversation.isAnswering) {
      this.#activity.textContent = "Wait for the answer, or press Stop.";
    } else if (question) {
      this.#box.value = "";
      this.#conversation.ask(question);
    }
  }

  #clear() {
    this.#conversation.erase();
    this.#resume();
    this.#box.focus();
  }

  #resume() {
    this.#conversation = this.#loadConversation();
    this.#conversation.resume();
  }

  #loadConversation() {
    return new Conversation({
      transcript: this.#transcript,
      onActivity: (activity) => this.#showActivity(activity),
      onUnanswered: (question) => {
        this.#box.value ||= question;
      },
    });
  }

  /** @param {string} activity Empty text means that the conversation is idle. */
  #showActivity(activity) {
    const [shown, hidden] = activity
      ? [this.#stopButton, this.#sendButton]
      : [this.#sendButton, this.#stopButton];
    // Hiding the focused button would send a keyboard user back to the top of the page.
    if (hidden.matches(":focus")) this.#box.focus();
    shown.hidden = false;
    hidden.hidden = true;
    this.#activity.textContent = activity;
  }
}
