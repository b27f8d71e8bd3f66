// The official MCP client, for a server whose command is given as arguments. Each line that it reads is
// `[method, parameters]`, and it writes the result as a line.

import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "tests", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
for await (const line of createInterface({ input: process.stdin })) {
  const [method, parameters] = JSON.parse(line);
  console.log(JSON.stringify(await client[method](parameters).catch((error) => ({ failed: String(error) }))));
}
await client.close();
