// The chat's view: the transcript, the Ask box and their buttons.

import { button, element } from "../common/dom.js";
import { PrivateValue } from "../common/private.js";
import { keepCheckingUser, onEachVisit } from "../common/visits.js";
import { holdPage, safeDocument } from "../runtime.js";
import { Conversation } from "./conversation.js";
import { iconButton } from "./icons.js";
import { KEPT } from "./settings.js";
import { Microphone, Voice } from "./speech.js";
import { chatStyles } from "./styles.js";
import { Transcript } from "./transcript.js";
import { direction, language, words } from "./words.js";

/** The page does not leave until the person has paused for this long, or their next keys would be lost. */
const MILLISECONDS_OF_TYPING = 1000;
/** `_assistant/route.py` has the same limit. */
const MAX_QUESTION_LENGTH = 10_000;

export class Chat {
  #host = safeDocument.createElement("webmcp-chat");
  #savedChat = new PrivateValue(KEPT.chat, (isErased) => this.#changeUser(isErased));
  #savedBox = new PrivateValue(KEPT.box, (isErased) => isErased && (this.#box.value = ""));
  #transcript = new Transcript({
    onExample: (sentence) => this.#ask(sentence),
    onSignIn: () => this.#conversation.noteLeavingToSignIn(),
  });
  #box = element("textarea", { ariaLabel: words.ask, placeholder: words.placeholder, rows: 1, dir: "auto", enterKeyHint: "send" });
  #activity = element("span", { role: "status" });
  #voice = new Voice();
  #microphone = new Microphone(this.#box, (sentence) => (this.#activity.textContent = sentence), this.#voice);
  // Stop has a place of its own. In that of Send, it would get the second half of a double click.
  #sendButton = iconButton("send", words.send, () => this.#send());
  #stopButton = button(words.stop, () => this.#stop());
  #conversation = this.#loadConversation();
  /** @type {(() => void) | undefined} */
  #onTaken;
  #hadFocus = false;
  #typedAt = -Infinity;

  constructor() {
    const root = this.#host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [chatStyles];
    Object.assign(this.#host, { lang: language, dir: direction });
    root.append(
      this.#transcript.element,
      element("div", { className: "composer" }, this.#box, this.#microphone.button, this.#sendButton),
      element("div", { className: "bar" }, this.#activity, this.#stopButton, this.#voice.button, button(words.clear, () => this.#clear())),
    );
    this.#watchBox();
    keepCheckingUser(() => this.#conversation.awaitsSignIn);
    addEventListener("pagehide", () => {
      this.#savedBox.write({ text: this.#box.value, hasFocus: this.#box.matches(":focus") && this.#isInUse() });
      this.#conversation.leave();
      this.#microphone.stop();
    });
    onEachVisit(() => {
      const { text = "", hasFocus = false } = this.#savedBox.read() ?? {};
      this.#box.value = text;
      this.#hadFocus = hasFocus;
      this.#resume();
    });
  }

  /**
   * Move the chat to the assistant's panel or to the inspector.
   * @param {HTMLElement} container
   * @param {() => void} onTaken Is called when the chat moves on from there.
   */
  showIn(container, onTaken) {
    if (this.#host.parentNode !== container) {
      this.#onTaken?.();
      this.#onTaken = onTaken;
      container.append(this.#host);
    }
    if (this.#hadFocus) this.focus();
    this.#hadFocus = false;
  }

  focus() {
    this.#box.focus();
  }

  /** Stop listening and speaking. */
  hush() {
    this.#voice.stop();
    this.#microphone.stop();
  }

  #watchBox() {
    this.#box.addEventListener("keydown", (event) => {
      // In an input method, Enter chooses the characters. Safari says so only by the key's code.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.#send();
    });
    this.#box.addEventListener("input", () => {
      this.#typedAt = performance.now();
    });
    holdPage(() => performance.now() - this.#typedAt < MILLISECONDS_OF_TYPING);
  }

  /** Return whether the next page should give the focus back to the box. */
  #isInUse() {
    return this.#conversation.isAnswering || this.#box.value !== "";
  }

  #send() {
    const question = this.#box.value.trim();
    this.#microphone.stop();
    if (!question) return;
    if (this.#conversation.isAnswering) {
      this.#activity.textContent = words.waitOrStop;
    } else if (question.length > MAX_QUESTION_LENGTH) {
      this.#activity.textContent = words.problems.tooLong;
    } else {
      this.#box.value = "";
      this.#ask(question);
    }
  }

  /** @param {string} question */
  #ask(question) {
    this.#typedAt = -Infinity;
    this.#voice.stop();
    this.#transcript.followEnd();
    this.#conversation.ask(question);
    // On a phone, the focus would bring up a keyboard that hides the page.
    if (matchMedia("(pointer: fine)").matches) this.focus();
  }

  #stop() {
    this.#voice.stop();
    this.#conversation.stop();
  }

  #clear() {
    this.#startAfresh();
    this.focus();
  }

  #startAfresh() {
    this.hush();
    this.#conversation.erase();
    this.#resume();
  }

  /** @param {boolean} isErased */
  #changeUser(isErased) {
    if (!isErased) return this.#conversation.carryOnIfSignedIn();
    const wasAnswering = this.#conversation.isAnswering;
    this.#startAfresh();
    if (wasAnswering) this.#activity.textContent = words.problems.otherUser;
  }

  #resume() {
    this.#conversation = this.#loadConversation();
    this.#conversation.resume();
  }

  #loadConversation() {
    return new Conversation(this.#savedChat, {
      transcript: this.#transcript,
      onActivity: (activity) => this.#showActivity(activity),
      onSaid: (view) => this.#voice.say(view),
      onUnanswered: (question) => {
        this.#box.value ||= question;
      },
    });
  }

  /** @param {string} activity Empty text means that the conversation is idle. */
  #showActivity(activity) {
    // Hiding the focused button would send a keyboard user back to the top of the page.
    if (!activity && this.#stopButton.matches(":focus")) this.focus();
    this.#stopButton.hidden = !activity;
    this.#sendButton.classList.toggle("busy", activity !== "");
    if (this.#activity.textContent !== activity) this.#activity.textContent = activity;
  }
}
