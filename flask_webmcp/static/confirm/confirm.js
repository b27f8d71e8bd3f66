// Asks the person before a consequential call.

import { cancelled, failure, post, send } from "../runtime.js";

/** @typedef {Record<string, any>} Json */

const SECONDS_TO_ANSWER = 120;
const MAX_QUESTIONS = 3;

// With no specificity, any rule of the page's wins. An adopted sheet needs nothing from the CSP.
const styles = new CSSStyleSheet();
styles.replaceSync(`
  :where([data-webmcp-confirm]) {
    box-sizing: border-box; inline-size: min(30rem, 100% - 2rem); margin: auto; padding: 1.5rem;
    border: 1px solid GrayText; border-radius: 0.75rem; text-align: start;
    color-scheme: var(--webmcp-scheme); background: Canvas; color: CanvasText;
  }
  :where([data-webmcp-confirm][open]) { display: grid; gap: 1.25rem; }
  :where([data-webmcp-confirm])::backdrop { background: rgb(0 0 0 / 55%); }
  :where([data-webmcp-confirm] h2) { margin: 0; font-size: 1.15em; }
  :where([data-webmcp-confirm] p) {
    margin: 0; max-block-size: 55vh; overflow: auto; line-height: 1.5;
    white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext;
  }
  :where([data-webmcp-confirm] div) { display: flex; flex-wrap: wrap; gap: 0.75rem; justify-content: end; }
  :where([data-webmcp-confirm] button) {
    min-block-size: 2.75rem; padding: 0 1.25rem; border: 1px solid; border-radius: 0.5rem;
    background: Canvas; color: CanvasText; font: inherit; cursor: pointer; outline-offset: 2px;
  }
  :where([data-webmcp-confirm] button[value="confirm"]) { background: CanvasText; color: Canvas; }
`);

let queue = Promise.resolve(false);

/**
 * Put the server's question, and send the call again with the approval. If the text has changed by
 * then, the server asks again.
 * @param {Json} tool
 * @param {Json} input
 * @param {Json} request
 * @param {Json} reply The reply that holds the question.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Json>}
 */
export async function confirm(tool, input, request, reply, signal) {
  for (let asked = 0; reply._page?.confirm; asked++) {
    if (asked === MAX_QUESTIONS) {
      const error = "The details changed each time the person confirmed, so nothing was done.";
      return { ...failure("conflict", error), input: reply.input };
    }
    const { text, approval } = reply._page.confirm;
    queue = queue.then(() => !signal?.aborted && ask(text, signal)).catch(console.error);
    if (!(await queue)) {
      // This withdraws the approval and reaches the app's log. The agent need not wait for it.
      send(tool, withHeader(post(tool, input), "X-WebMCP-Declined", approval));
      return signal?.aborted ? { ...cancelled(), input: reply.input } : reply;
    }
    reply = await send(tool, withHeader(request, "X-WebMCP-Approval", approval), signal);
  }
  return reply;
}

/** @type {(request: Json, name: string, value: string) => Json} */
const withHeader = (request, name, value) => ({ ...request, headers: { ...request.headers, [name]: value } });

/**
 * Show the dialog. Anything but the person's own press of the confirm button is a no.
 * @param {string} text
 * @param {AbortSignal} [signal]
 * @returns {Promise<boolean>}
 */
function ask(text, signal) {
  const dialog = build(text);
  const done = new AbortController();
  const removal = new MutationObserver(() => dialog.isConnected || done.abort());
  const timer = setTimeout(() => done.abort(), SECONDS_TO_ANSWER * 1000);
  const untilDone = { signal: done.signal };
  let approved = false;

  for (const button of dialog.querySelectorAll("button")) {
    button.addEventListener("click", (event) => {
      // The second half of a double click was meant for whatever was here before.
      if (button.value === "confirm" && (!event.isTrusted || event.detail > 1)) return;
      approved = button.value === "confirm";
      done.abort();
    });
  }
  dialog.addEventListener("close", () => done.abort());
  signal?.addEventListener("abort", () => done.abort(), untilDone);
  addEventListener("pagehide", () => done.abort(), untilDone);
  removal.observe(document, { childList: true, subtree: true });

  if (!document.adoptedStyleSheets.includes(styles)) document.adoptedStyleSheets.push(styles);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    done.signal.addEventListener("abort", () => {
      clearTimeout(timer);
      removal.disconnect();
      dialog.close();
      dialog.remove();
      resolve(approved);
    });
  });
}

/** @type {(text: string) => HTMLDialogElement} */
function build(text) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = (value, fallback) =>
    element("button", { type: "button", value, textContent: wording(`${value}-label`, fallback) });

  const dialog = element("dialog", { role: "alertdialog" });
  dialog.dataset.webmcpConfirm = "";
  dialog.dataset.turboTemporary = "";
  dialog.setAttribute("aria-labelledby", "webmcp-confirm-heading");
  dialog.setAttribute("aria-describedby", "webmcp-confirm-text");
  dialog.style.setProperty("--webmcp-scheme", hasLightText(document.body) ? "dark" : "light");

  const buttons = element("div");
  buttons.append(Object.assign(button("decline", "Decline"), { autofocus: true }), button("confirm", "Confirm"));
  const heading = wording("confirm-heading", "An agent asks you to confirm");
  dialog.append(
    element("h2", { id: "webmcp-confirm-heading", textContent: heading }),
    element("p", { id: "webmcp-confirm-text", textContent: text }),
    buttons,
  );
  return dialog;
}

/** The page's own words, from a data attribute on any element. @type {(name: string, fallback: string) => string} */
const wording = (name, fallback) =>
  document.querySelector(`[data-webmcp-${name}]`)?.getAttribute(`data-webmcp-${name}`) || fallback;

/**
 * Many dark pages declare no color-scheme, but all of them have light text.
 * @param {Element} element
 */
function hasLightText(element) {
  // A canvas turns a colour in any notation into red, green and blue.
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.fillStyle = getComputedStyle(element).color;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.6 * green + 0.1 * blue > 140;
}
