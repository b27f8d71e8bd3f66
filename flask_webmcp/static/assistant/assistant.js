// The chat in which a person asks for something, and a model uses the page's tools to do it.
//
// The launcher loads this when its button is pressed, and the inspector shows the same chat. To follow a
// question, read chat, conversation, server and calls. The server's side is in _assistant/.

import { modelsInputs } from "./calls.js";
import { Chat } from "./chat.js";
import { AssistantPanel } from "./panel.js";

export { modelsInputs };

/** @type {Chat | undefined} */
let chat;
/** @type {AssistantPanel | undefined} */
let panel;

/** Return the page's one chat. */
export function theChat() {
  return (chat ??= new Chat());
}

/** @param {HTMLButtonElement} opener The launcher's button. The panel goes beside it. */
export function panelFor(opener) {
  return (panel ??= new AssistantPanel(opener, theChat()));
}
