// Dictation and reading aloud, through the browser's own APIs. A browser that lacks one shows no button for it.

import { StoredValue } from "../runtime.js";
import { iconButton } from "./icons.js";
import { pageLocale } from "./settings.js";
import { words } from "./words.js";

const savedReadsAloud = new StoredValue("webmcp:assistant:aloud");

/** Return the language to listen for and to speak. The browser's has the person's own accent of the page's. */
function spokenLanguage() {
  const locale = pageLocale();
  return locale && !navigator.language.startsWith(`${locale}-`) ? locale : navigator.language;
}

/** Writes what the person says into the box. They send it themselves, as a word may have been misheard. */
export class Microphone {
  #Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;
  /** @type {Json | null} */
  #listening = null;
  #box;
  #tell;
  #voice;

  button = iconButton("microphone", words.speak, () => (this.#listening ? this.#listening.stop() : this.#listen()));

  /**
   * @param {HTMLTextAreaElement} box
   * @param {(sentence: string) => void} tell
   * @param {Voice} voice
   */
  constructor(box, tell, voice) {
    this.#box = box;
    this.#tell = tell;
    this.#voice = voice;
    Object.assign(this.button, { hidden: !this.#Recognition, ariaPressed: "false" });
    // The next words that are heard would replace what the person types.
    box.addEventListener("input", () => this.stop());
  }

  /** Stop listening, and drop what has not been written yet. */
  stop() {
    const recognition = this.#listening;
    if (!recognition) return;
    Object.assign(recognition, { onresult: null, onerror: null, onend: null });
    recognition.abort();
    this.#end("");
  }

  #listen() {
    const typed = this.#box.value.trimEnd();
    const recognition = Object.assign(new this.#Recognition(), { lang: spokenLanguage(), interimResults: true });
    let lastWord = words.notHeard;
    recognition.onresult = (/** @type {Json} */ { results }) => {
      const heard = Array.from(results, (/** @type {Json} */ result) => result[0].transcript).join("");
      this.#box.value = `${typed} ${heard}`.trim();
      lastWord = words.checkAndSend;
    };
    recognition.onerror = (/** @type {Json} */ { error }) => {
      if (error !== "no-speech") lastWord = words.noMicrophone;
    };
    recognition.onend = () => this.#end(lastWord);

    this.#voice.stop();
    this.#listening = recognition;
    this.button.ariaPressed = "true";
    this.#tell(words.listening);
    recognition.start();
  }

  /** @param {string} sentence */
  #end(sentence) {
    this.#listening = null;
    this.button.ariaPressed = "false";
    this.#tell(sentence);
  }
}

/** Reads new replies aloud, once the person has turned that on. */
export class Voice {
  button = iconButton("voice", words.readAloud, () => this.#turn(!savedReadsAloud.read()));

  constructor() {
    Object.assign(this.button, { hidden: !window.speechSynthesis, ariaPressed: String(Boolean(savedReadsAloud.read())) });
  }

  /** @param {HTMLElement} view An entry of the transcript. A listener must also hear that nothing was looked up. */
  say(view) {
    if (!savedReadsAloud.read()) return;
    const parts = /** @type {NodeListOf<HTMLElement>} */ (view.querySelectorAll(":scope > :is(p, .text, .basis:not(.results)), summary"));
    const text = Array.from(parts, (part) => part.innerText).join("\n");
    window.speechSynthesis?.speak(Object.assign(new SpeechSynthesisUtterance(text), { lang: spokenLanguage() }));
  }

  stop() {
    if (savedReadsAloud.read()) window.speechSynthesis?.cancel();
  }

  /** @param {boolean} isOn */
  #turn(isOn) {
    this.stop();
    savedReadsAloud.write(isOn);
    this.button.ariaPressed = String(isOn);
  }
}
