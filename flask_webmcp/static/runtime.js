// Registers the page's tools with the browser, and carries their calls to Flask.
//
// To follow a call, read these files of core/ in order: registration, calls, runs, writes, send, page.
// The server joins this file and core/ into one module, by the rules in _page/assets.py.

import { call } from "./core/calls.js";
import { emit, modelContext, safeDocument, unshadowed } from "./core/dom.js";
import { cancelled, failure, isSuccess, notLoaded } from "./core/envelopes.js";
import { watchHistory } from "./core/history.js";
import { load } from "./core/lazy.js";
import {
  announceTools,
  offeredTools,
  onToolsChanged,
  readManifests,
  refreshAllManifests,
  watchManifests,
} from "./core/manifests.js";
import { goTo, holdPage, isLeaving } from "./core/navigation.js";
import { updateRegistrations } from "./core/registration.js";
import { track, watchEdits } from "./core/runs.js";
import { StoredValue } from "./core/storage.js";
import { watchTyping } from "./core/typing.js";
import { deliver } from "./core/writes.js";

// These are for the other folders here, which must not import from core/. They are not public.
export { deliver, track };
export { cancelled, failure, isSuccess, notLoaded };
export { announceTools, onToolsChanged, readManifests };
export { goTo, holdPage, isLeaving };
export { load, modelContext, safeDocument, StoredValue, unshadowed };

async function start() {
  window.flaskWebMCP = {
    tools: () => structuredClone([...offeredTools.values()]),
    call,
    refresh: refreshAllManifests,
  };
  watchEdits();
  watchTyping();
  watchHistory();
  onToolsChanged(updateRegistrations);
  await watchManifests();
  emit("ready", {});
}

// After a deploy, a swap can bring in a second copy of this file under another URL.
if (!window.flaskWebMCP?.call) start();
