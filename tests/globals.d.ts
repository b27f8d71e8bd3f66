// Types for checking the browser code: what TypeScript's DOM library does not have yet.

/** An object that came from JSON or from a foreign script, so its keys are not checked. */
type Json = Record<string, any>;

// The runtime's additions to the types in protocol.d.ts.

/** A manifest's tool, with the manifest's CSRF settings. */
type Tool = ToolEntry & { csrf?: CsrfSettings };
/** What sending a request needs to know of its tool. An annotated form has no more than this. */
type Sender = Pick<Tool, "name" | "effect"> & Partial<Tool>;
type Outgoing = Omit<NextRequest, "body"> & Pick<RequestInit, "body" | "redirect">;
type PageOrders = Instructions & {
  /** The write's outcome is final, and this is the id under which the server has it. */
  settled?: boolean;
  callId?: string;
  /** The person said no. */
  refused?: boolean;
  /** How a form leaves for its reply. */
  exit?: import("../flask_webmcp/static/core/navigation.js").Exit;
};
type Reply = Omit<Envelope, "_page"> & {
  _page?: PageOrders;
  /** One of these is called with the answer, just before it is given. */
  _onHeard?: (answer: Reply) => void;
  _onUnheard?: (answer: Reply) => void;
  stale?: boolean;
};

interface LazyModules {
  assistant: typeof import("../flask_webmcp/static/assistant/assistant.js");
  confirm: typeof import("../flask_webmcp/static/confirm/confirm.js");
  forms: typeof import("../flask_webmcp/static/forms/forms.js");
  views: typeof import("../flask_webmcp/static/views/views.js");
  writes: typeof import("../flask_webmcp/static/writes/writes.js");
}

interface Document {
  modelContext?: Json;
}

interface SubmitEvent {
  agentInvoked?: boolean;
  respondWith?(answer: unknown): void;
}

interface Navigator {
  modelContext?: Json;
}

interface Window {
  flaskWebMCP: {
    tools(): Tool[];
    call(name: string, input?: Json, options?: { signal?: AbortSignal }): Promise<Reply>;
    refresh(): Promise<void>;
  };
  htmx?: Json;
  SpeechRecognition?: any;
  webkitSpeechRecognition?: any;
  navigation?: EventTarget;
  trustedTypes?: Json;
}
