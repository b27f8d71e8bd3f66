// The inspector is a panel for developers. It lists the page's tools, runs them, logs every call,
// and shows the assistant's chat. This module puts its parts together.

import { element } from "../common/dom.js";
import { pageOwner } from "../common/private.js";
import { keepCheckingUser } from "../common/visits.js";
import { load, onToolsChanged, safeDocument } from "../runtime.js";
import { noteModelsInputs, pageTools } from "./calls.js";
import { CallLog } from "./log.js";
import { pageManifest } from "./manifest.js";
import { HOST_TAG, Panel } from "./panel.js";
import { supportNotice } from "./support.js";
import { ToolList } from "./tool-list.js";

const HOW_TO_ASK = "To let a model use these tools, set WEBMCP_MODEL.";

async function start() {
  const log = new CallLog();
  log.start();
  const assistant = pageManifest().assistant ? await load("assistant") : null;
  if (safeDocument.querySelector(HOST_TAG)) return;
  if (assistant) noteModelsInputs(assistant.modelsInputs);
  else keepCheckingUser();

  const toolList = new ToolList();
  const hint = assistant ? "" : element("p", { className: "note" }, HOW_TO_ASK);
  const tools = element("div", { className: "tools" }, supportNotice(), hint, toolList.element);
  const panel = new Panel(element("div", { className: "view" }, tools, log.element), assistant?.theChat());
  panel.start();

  const update = () => {
    // On a page with no manifest, nobody knows whether the log is still its user's.
    panel.setPresent(pageOwner() !== undefined);
    panel.showToolCount(pageTools().length);
    toolList.update();
  };
  update();
  onToolsChanged(update);
}

if (safeDocument.readyState === "loading") safeDocument.addEventListener("DOMContentLoaded", start);
else start();
