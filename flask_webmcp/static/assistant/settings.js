// Reads what the server has put in the page's manifest for the assistant.

import { languageOf } from "../common/language.js";
import { readManifests, safeDocument } from "../runtime.js";

/** The names of what the tab keeps. */
export const KEPT = { chat: "assistant:chat", box: "assistant:box", isOpen: "webmcp:assistant:open" };

/** Return the newest manifest that names the assistant's route, if there is one. */
export const assistantManifest = () => readManifests().findLast(({ assistant }) => assistant);

/** Return Flask-Babel's locale, or else the page's language. */
export const pageLocale = () => assistantManifest()?.assistant?.locale || safeDocument.documentElement.lang;

const NAMES = { en: "Assistant", ar: "المساعد", "zh-Hans": "助手", "zh-Hant": "助理" };

export const assistantName = () => NAMES[languageOf(pageLocale())];
