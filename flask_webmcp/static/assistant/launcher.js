// The button that opens the assistant. This is all that a page loads until then, so it stays small.

import { addHost, button, styleSheet } from "../common/dom.js";
import { PrivateValue } from "../common/private.js";
import { load, onToolsChanged, safeDocument, StoredValue } from "../runtime.js";
import { assistantManifest, assistantName, KEPT } from "./settings.js";

const STYLES = `:host{all:initial!important;color-scheme:inherit!important}
@media print{:host{display:none!important}}
[part=button]{position:fixed;inset:auto 16px 16px auto;z-index:2147483646;min-height:44px;padding:0 20px;
border:1px solid #fff8;border-radius:22px;box-shadow:0 4px 16px #0005;font:600 16px system-ui;cursor:pointer;
background:var(--webmcp-accent,#4338ca);color:var(--webmcp-on-accent,#fff);outline-offset:2px}`;

function start() {
  if (safeDocument.querySelector("webmcp-assistant")) return;
  // Each of these erases what the last user has left, even for someone who gets no button.
  const chat = new PrivateValue(KEPT.chat);
  new PrivateValue(KEPT.box);
  const host = safeDocument.createElement("webmcp-assistant");
  const opener = button(assistantName(), async () => (await panel())?.open());
  const panel = async () => (await load("assistant"))?.panelFor(opener);
  opener.part = "button";

  const update = () => {
    const isOffered = assistantManifest()?.assistant?.has_button;
    opener.hidden = !isOffered || host.hasAttribute("open");
    if (host.shadowRoot || !isOffered) return;
    addHost(host, styleSheet(STYLES)).append(opener);
    if (new StoredValue(KEPT.isOpen).read() || chat.read()?.isAnswering || chat.read()?.signIn) panel();
  };
  update();
  onToolsChanged(update);
}

if (safeDocument.body) start();
else addEventListener("DOMContentLoaded", start);
