// An imitation of Chrome 160, from Chrome's notes on the API.
//
// A listed tool is an object whose members are getters, and absent ones are null. `outputSchema` is kept.
// `waitForToolsUntil` holds back the browser's own agent, for up to 10 seconds.
{
  const tools = new Map();
  const waits = new Set();

  class Tool {}
  const definitions = new WeakMap();
  for (const member of ["name", "title", "description", "inputSchema", "outputSchema", "annotations"]) {
    Object.defineProperty(Tool.prototype, member, {
      get() {
        return definitions.get(this)[member] ?? null;
      },
    });
  }

  class ModelContext extends EventTarget {
    async registerTool(definition, { signal } = {}) {
      host.registrations.push(definition.name);
      if (tools.has(definition.name)) throw new DOMException("Duplicate tool name", "InvalidStateError");
      const tool = new Tool();
      definitions.set(tool, definition);
      tools.set(tool.name, tool);
      signal?.addEventListener("abort", () => tools.delete(tool.name));
    }

    async getTools() {
      return [...tools.values()];
    }

    waitForToolsUntil(promise) {
      if (host.isPolicyOff) throw new DOMException("Tools are not allowed here", "NotAllowedError");
      const wait = Promise.race([promise, new Promise((resolve) => setTimeout(resolve, 10000))]);
      waits.add(wait);
      wait.finally(() => waits.delete(wait));
    }
  }
  const context = new ModelContext();
  Object.defineProperty(Document.prototype, "modelContext", { get: () => context });

  window.host = {
    registrations: [],
    async list() {
      while (waits.size) await Promise.allSettled(waits);
      return JSON.parse(JSON.stringify([...tools.values()].map((tool) => definitions.get(tool))));
    },
    call: (name, input) => definitions.get(tools.get(name)).execute(input, { signal: new AbortController().signal }),
  };
}
