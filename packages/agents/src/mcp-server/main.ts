/** The process of the scripted MCP server. It takes the path of its script. */
import { appendFileSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { mapStrings } from "@dhelix-e2e/base";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import type { ServerScript } from "./script.ts";

/** More than a pipe holds, so that a server whose standard error nobody reads is stuck. */
const STDERR_LINES = 4000;
const PINGS = 8;

const script: ServerScript = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));

async function makeNoise(): Promise<void> {
  const line = `${script.name}: still working, please wait\n`;
  if (script.noise?.includes("stdout")) process.stdout.write(line);
  if (!script.noise?.includes("stderr")) return;
  await new Promise((resolve) => process.stderr.write(line.repeat(STDERR_LINES), resolve));
}

function die(): never {
  process.stderr.write(`${script.name}: fatal error\n`);
  process.exit(1);
}

const listChanged = script.tools.some(({ late }) => late);
// The SDK's higher layer would refuse the odd names and schemas that real servers have.
const server = new Server(
  { name: script.name, version: "1.0.0" },
  { capabilities: { tools: { listChanged }, logging: {} } },
);
let calls = 0;

/** The ids of its own requests are also those of the client's. */
async function sendMessages(): Promise<void> {
  await server.sendLoggingMessage({ level: "info", data: "Still working." });
  for (let sent = 0; sent < PINGS; sent++) server.ping().catch(() => undefined);
}

server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
  const all = script.tools.filter(({ late }) => !late || calls > 0).map(({ listed }) => listed);
  const start = Number(params?.cursor ?? 0);
  const end = start + (script.pageSize ?? all.length);
  return { tools: all.slice(start, end), ...(end < all.length && { nextCursor: `${end}` }) };
});

server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  const call = { tool: params.name, arguments: params.arguments };
  appendFileSync(script.callsFile, `${JSON.stringify(call)}\n`);
  const tool = script.tools.find(({ listed }) => listed.name === params.name);
  if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
  if (++calls === 1 && listChanged) await server.sendToolListChanged();
  if (script.noise?.includes("messages")) await sendMessages();
  await makeNoise();
  await delay(tool.delayMs ?? 0, undefined, { ref: false });
  if (tool.dies) die();
  if (!tool.error)
    return mapStrings(tool.result, (text) => text.replaceAll("{{calls}}", `${calls}`));
  throw new McpError(tool.error.code ?? ErrorCode.InternalError, tool.error.message);
});

await delay(script.startDelayMs ?? 0);
if (script.dead) die();
await makeNoise();
await server.connect(new StdioServerTransport());
