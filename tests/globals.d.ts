// Types for checking the browser code: what TypeScript's DOM library does not have yet.

/** An object that came from JSON or from a foreign script, so its keys are not checked. */
type Json = Record<string, any>;

interface Document {
  modelContext?: Json;
}

interface Navigator {
  modelContext?: Json;
}

interface Window {
  flaskWebMCP: {
    tools(): Json[];
    call(name: string, input?: Json, options?: { signal?: AbortSignal }): Promise<Json>;
    refresh(): Promise<void>;
  };
  htmx?: Json;
  navigation?: EventTarget;
  trustedTypes?: Json;
}
