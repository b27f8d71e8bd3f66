// Registers the page's tools with the browser, and carries their calls to Flask.
//
// To follow a call, read these files of core/ in order: registration, calls, runs, send, page. A write
// also passes through writes/. The server joins this file and core/ into one module, by the rules in
// _page/assets.py.

import { mayBeUnheard } from "./core/callers.js";
import { call, deliver, stepsOf } from "./core/calls.js";
import { delayListing, emit, modelContext, safeDocument, unshadowed } from "./core/dom.js";
import { cancelled, failure, isSuccess, notLoaded, withMessage } from "./core/envelopes.js";
import { annotatedForms, browserHasFormTools, descriptionOf, toolNameOf } from "./core/form-tools.js";
import { showFragment } from "./core/fragments.js";
import { watchHistory } from "./core/history.js";
import { randomId } from "./core/http.js";
import { load } from "./core/lazy.js";
import {
  offeredTools,
  offerForms,
  onToolsChanged,
  readManifests,
  refreshAllManifests,
  watchManifests,
} from "./core/manifests.js";
import { goTo, holdPage, isLeaving, leaveWhenFree, reload } from "./core/navigation.js";
import { sameOriginUrl } from "./core/page.js";
import { bytesOf, descriptors, registered, unregister, updateRegistrations } from "./core/registration.js";
import { track, watchEdits } from "./core/runs.js";
import { sendRead, sendWrite, withHeaders } from "./core/send.js";
import { StoredValue } from "./core/storage.js";
import { edited, watchTyping } from "./core/typing.js";
import { pageUser } from "./core/user.js";

// These are for the other folders here, which must not import from core/. They are not public.
export { deliver, mayBeUnheard, sendRead, sendWrite, stepsOf, track, withHeaders };
export { cancelled, failure, isSuccess, notLoaded, withMessage };
export { annotatedForms, browserHasFormTools, descriptionOf, toolNameOf };
export { offerForms, onToolsChanged, readManifests };
export { bytesOf, descriptors, registered, unregister, updateRegistrations };
export { edited, goTo, holdPage, isLeaving, leaveWhenFree, reload, sameOriginUrl, showFragment };
export { load, modelContext, pageUser, randomId, safeDocument, StoredValue, unshadowed };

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
  const watching = watchManifests();
  delayListing(watching);
  await watching;
  emit("ready", {});
}

// After a deploy, a swap can bring in a second copy of this file under another URL.
if (!window.flaskWebMCP?.call) start();
