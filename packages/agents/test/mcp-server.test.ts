import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, test } from "vitest";
import { createProject, REPO } from "../../../test/support/project.ts";
import { serverScriptOf } from "../src/mcp-server/script.ts";

/** `heard` fills with the methods of the server's own messages. */
async function connect(server) {
  const project = createProject();
  project.write({ "script.json": serverScriptOf(server, join(project.dir, "calls.jsonl")) });
  const args = [join(REPO, "dist", "agents", "mcp-server.mjs"), join(project.dir, "script.json")];
  const transport = new StdioClientTransport({ command: process.execPath, args });
  const heard: string[] = [];
  transport.onmessage = (message) => "method" in message && heard.push(message.method);
  const client = new Client({ name: "test", version: "1" });
  project.onCleanup(() => client.close());
  await client.connect(transport);
  return {
    heard,
    client,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    call: async (name: string) => (await client.callTool({ name })).content[0].text,
  };
}

test("a late tool is announced after the first call, and calls of all tools are counted", async () => {
  const tools = [
    { name: "early", result: "{{calls}} of {{calls}}" },
    { name: "later", late: true, result: { text: "call {{calls}}" } },
  ];
  const { heard, client, names, call } = await connect({ name: "docs", tools });
  expect(client.getServerCapabilities().tools).toEqual({ listChanged: true });
  expect(await names()).toEqual(["early"]);
  expect(heard).toEqual([]);
  expect(await call("early")).toBe("1 of 1");
  expect(await names()).toEqual(["early", "later"]);
  expect(await call("later")).toBe("call 2");
  expect(await call("early")).toBe("3 of 3");
  expect(new Set(heard)).toEqual(new Set(["notifications/tools/list_changed"]));
});

test("a noisy server logs and pings before each answer", async () => {
  const tools = [{ name: "find", result: "Page 12" }];
  const { heard, call } = await connect({ name: "docs", tools, noise: ["messages"] });
  for (const _time of ["first", "second"]) {
    expect(await call("find")).toBe("Page 12");
    expect(new Set(heard.splice(0))).toEqual(new Set(["notifications/message", "ping"]));
  }
});
