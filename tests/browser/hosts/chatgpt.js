// An imitation of ChatGPT's desktop browser, from third parties' readings of the app.
//
// The page gets a frozen object with only `registerTool`. Annotated forms are ignored. Past any of three
// limits every tool is off until the next document, and the page is not told.
{
  const tools = new Map();
  let [lastList, changes, isOff] = [undefined, 0, false];

  async function registerTool(tool, { signal } = {}) {
    host.registrations.push(tool.name);
    if (tools.has(tool.name)) throw new DOMException("Duplicate tool name", "InvalidStateError");
    tools.set(tool.name, tool);
    signal?.addEventListener("abort", () => tools.delete(tool.name));
  }
  Object.defineProperty(document, "modelContext", { value: Object.freeze({ registerTool }) });

  window.host = {
    registrations: [],
    async list() {
      const list = JSON.stringify([...tools.keys()].toSorted().map((name) => tools.get(name)));
      if (lastList !== undefined && list !== lastList) changes++;
      lastList = list;
      host.bytes = new Blob([list]).size;
      isOff ||= tools.size > 100 || host.bytes > 65536 || changes > 10;
      return isOff ? [] : JSON.parse(list);
    },
    call: (name, input) => tools.get(name).execute(input),
  };
}
