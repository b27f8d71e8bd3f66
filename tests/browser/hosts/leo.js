// An imitation of Brave's Leo, from its source. It stands on Chromium's own WebMCP.
//
// It takes 30 tools, renames each within 64 characters, and keeps only two keywords of a schema.
{
  const nameFor = (tool) => `web_${location.hostname}_${tool.name}`.replace(/[^\w-]/g, "_").slice(0, 64);
  const taken = async () => (await document.modelContext.getTools()).slice(0, 30);

  window.host = {
    prefix: nameFor({ name: "" }),
    async list() {
      return (await taken()).map((tool) => {
        const { properties, required } = tool.inputSchema;
        return { name: nameFor(tool), description: tool.description, inputSchema: { properties, required } };
      });
    },
    async call(name, input) {
      const tool = (await taken()).find((each) => nameFor(each) === name);
      return JSON.parse(await document.modelContext.executeTool(tool, input));
    },
  };
}
