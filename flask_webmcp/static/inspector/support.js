// Says whether this browser has WebMCP and, if it does not, what to do about that.

import { element } from "../common/dom.js";
import { modelContext } from "../runtime.js";

/** @typedef {{works: boolean, summary: string, advice: string}} Support */

/** Create the notice. Its text arrives once the browser has answered. */
export function supportNotice() {
  const notice = element("div", { className: "support", role: "status" });
  detectSupport().then(({ works, summary, advice }) => {
    notice.classList.toggle("works", works);
    notice.append(element("b", {}, summary), " ", advice);
  });
  return notice;
}

/** @returns {Promise<Support>} */
async function detectSupport() {
  const context = modelContext();
  if (!context && !isSecureContext) {
    return unsupported(
      "No WebMCP: this is not a secure context.",
      "Use HTTPS, or open the site on localhost.",
    );
  }
  if (!context) {
    return unsupported(
      "No WebMCP: this browser has no flag or valid token for it.",
      "In Chrome, turn on chrome://flags/#enable-webmcp-testing, or set WEBMCP_ORIGIN_TRIAL_TOKEN.",
    );
  }
  try {
    await context.getTools?.();
  } catch (error) {
    return blocked(/** @type {Error} */ (error));
  }
  if (String(context.registerTool).includes("[native code]")) {
    const advice = "An agent can call these tools.";
    return { works: true, summary: "This browser has WebMCP.", advice };
  }
  const advice = "Only agents that know of it see the tools.";
  return { works: true, summary: "WebMCP comes from a polyfill.", advice };
}

/** @param {Error} error What the browser threw when it was asked for the page's tools. */
function blocked({ name, message }) {
  if (name === "NotAllowedError") {
    return unsupported(
      "WebMCP is blocked by a permissions policy.",
      'Send Permissions-Policy: tools=(self), and give a cross-origin frame allow="tools".',
    );
  }
  const advice = name === "SecurityError" ? "Remove the header Origin-Agent-Cluster: ?0." : message;
  return unsupported("WebMCP is blocked.", advice);
}

/**
 * @param {string} summary
 * @param {string} advice
 * @returns {Support}
 */
function unsupported(summary, advice) {
  return { works: false, summary, advice: `${advice} You can still run the tools from here.` };
}
