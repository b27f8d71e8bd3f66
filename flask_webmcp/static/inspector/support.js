// Says whether this browser has WebMCP and, if not, why.

const STILL = "You can still run the tools from here.";

/** @returns {Promise<{works: boolean, summary: string, advice: string}>} */
export async function support() {
  const off = (summary, advice) => ({ works: false, summary, advice: `${advice} ${STILL}` });
  const context = document.modelContext ?? navigator.modelContext;
  if (!context && !isSecureContext) {
    return off("No WebMCP: this is not a secure context.", "Use HTTPS, or open the site on localhost.");
  }
  if (!context) {
    return off(
      "No WebMCP: this browser has no flag or valid token for it.",
      "In Chrome, turn on chrome://flags/#enable-webmcp-testing, or set WEBMCP_ORIGIN_TRIAL_TOKEN.",
    );
  }
  try {
    await context.getTools?.();
  } catch ({ name, message }) {
    if (name === "NotAllowedError") {
      return off(
        "WebMCP is blocked by a permissions policy.",
        'Send Permissions-Policy: tools=(self), and give a cross-origin frame allow="tools".',
      );
    }
    const isCluster = name === "SecurityError";
    return off("WebMCP is blocked.", isCluster ? "Remove the header Origin-Agent-Cluster: ?0." : message);
  }
  const isBuiltIn = String(context.registerTool).includes("[native code]");
  return {
    works: true,
    summary: isBuiltIn ? "This browser has WebMCP." : "WebMCP comes from a polyfill.",
    advice: isBuiltIn ? "An agent can call these tools." : "Only agents that know of it see the tools.",
  };
}
