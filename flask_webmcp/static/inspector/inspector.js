// The inspector is a panel for developers. It lists the page's tools, runs them, logs every call,
// and lets a language model use them. This module puts its parts together.

import { onToolsChanged, safeDocument } from "../runtime.js";
import { AskView } from "./ask/view.js";
import { pageTools } from "./calls.js";
import { element } from "./dom.js";
import { CallLog } from "./log.js";
import { pageManifest } from "./manifest.js";
import { HOST_TAG, Panel } from "./panel.js";
import { supportNotice } from "./support.js";
import { ToolList } from "./tool-list.js";

const HOW_TO_ASK = "To let a model use these tools, set WEBMCP_MODEL and WEBMCP_MODEL_URL.";

function start() {
  if (safeDocument.querySelector(HOST_TAG)) return;

  const ask = pageManifest().inspector.ask ? new AskView() : null;
  const toolList = new ToolList();
  const log = new CallLog();
  const hint = ask ? "" : element("p", { className: "note" }, HOW_TO_ASK);
  const tools = element("div", { className: "tools" }, supportNotice(), hint, toolList.element);
  const toolsView = element("div", { className: "view" }, tools, log.element);
  const panel = new Panel(ask ? { Chat: ask.element, Tools: toolsView } : { Tools: toolsView });

  panel.start();
  log.start();
  ask?.start();

  const update = () => {
    panel.showToolCount(pageTools().length);
    toolList.update();
  };
  update();
  onToolsChanged(update);
}

if (safeDocument.readyState === "loading") safeDocument.addEventListener("DOMContentLoaded", start);
else start();
