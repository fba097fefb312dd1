// An MCP server on standard input and output, with one tool. It needs nothing installed.
import { createHash } from "node:crypto";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const STAMP = {
  name: "stamp",
  description: "Stamps a parcel, and returns the stamp.",
  inputSchema: {
    type: "object",
    properties: { parcel: { type: "string", description: "The parcel's name" } },
    required: ["parcel"],
  },
};

function call({ name, arguments: { parcel } = {} }) {
  if (name !== STAMP.name || typeof parcel !== "string") {
    return { isError: true, content: [{ type: "text", text: "Call stamp, with a parcel." }] };
  }
  appendFileSync("stamped.log", `${parcel}\n`);
  const digest = createHash("sha256").update(parcel).digest("hex");
  return { content: [{ type: "text", text: `STAMP-${digest.slice(0, 8)}` }] };
}

const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "depot", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [STAMP] }),
  "tools/call": call,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params = {} } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = Object.hasOwn(METHODS, method)
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: `There is no method ${method}.` } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
