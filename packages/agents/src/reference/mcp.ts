/** Offers the tools of MCP servers. Whatever a server does, the session goes on and the requests stay valid. */
import { asObject, isObject, type JsonObject, messageOf } from "@dhelix-e2e/base";
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import type { UserSettings } from "./settings.ts";
import { imageUrlOf } from "./toolbox.ts";
import type { Tool as AddedTool, Output } from "./tools.ts";

const { Client, StdioClientTransport, ToolListChangedNotificationSchema } = await import(
  "./mcp-sdk.ts"
);
type Client = InstanceType<typeof Client>;

const START = { timeout: 30_000 };
/** Services allow 64 characters, and this leaves room for a number. */
const MAX_NAME_LENGTH = 58;
const MAX_DESCRIPTION_LENGTH = 1000;
/** Services allow 128, the agent's own among them. */
const MAX_TOOLS = 120;

function outputOf({ content, structuredContent, isError }: CallToolResult): Output {
  const texts: string[] = [];
  const images: string[] = [];
  for (const part of content) {
    const image = part.type === "image" && imageUrlOf(Buffer.from(part.data, "base64"));
    if (image) images.push(image);
    else if (part.type === "text") texts.push(part.text);
    else if ("data" in part) texts.push(`(${part.mimeType} that cannot be shown)`);
    else texts.push(JSON.stringify(part));
  }
  if (structuredContent) texts.push(JSON.stringify(structuredContent));
  const text = texts.join("\n") || (images.length > 0 ? "An image follows." : "(no output)");
  if (isError) throw new Error(text);
  return { text, images };
}

/** Services refuse a list whose `items` are not given. */
function withItems(_key: string, value: unknown): unknown {
  return isObject(value) && value.type === "array" ? { items: {}, ...value } : value;
}

/** Services take only a plain object at the top. The server still checks the rest. */
function parametersOf(schema: JsonObject): JsonObject {
  const { anyOf: _any, oneOf: _one, allOf: _all, enum: _enum, not: _not, ...plain } = schema;
  return JSON.parse(
    JSON.stringify({ ...plain, properties: asObject(plain.properties) }),
    withItems,
  );
}

async function listTools(server: string, client: Client): Promise<Listed[]> {
  const tools: Listed[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ cursor }, START);
    tools.push(...page.tools.map((tool) => ({ server, client, tool })));
    cursor = page.nextCursor;
  } while (cursor !== undefined);
  return tools;
}

interface Listed {
  server: string;
  client: Client;
  tool: Tool;
}

function addedTool({ server, client, tool }: Listed, at: number): AddedTool {
  const { name, description = "", inputSchema } = tool;
  const plain = `mcp_${server}_${name}`.replace(/[^\w-]/g, "_").slice(0, MAX_NAME_LENGTH);
  return {
    spec: {
      name: `${plain}_${at + 1}`,
      description: [...description].slice(0, MAX_DESCRIPTION_LENGTH).join(""),
      parameters: parametersOf(inputSchema),
    },
    async run(args, { signal }) {
      const result = await client.callTool({ name, arguments: args }, undefined, { signal });
      return outputOf(result as CallToolResult);
    },
  };
}

export async function connectServers(
  servers: NonNullable<UserSettings["mcpServers"]>,
): Promise<{ tools(): AddedTool[]; close(): Promise<unknown> }> {
  const lists = new Map<Client, Listed[]>();
  for (const [server, { command }] of Object.entries(servers)) {
    const client = new Client({ name: "reference", version: "1" });
    const refresh = async (): Promise<void> => {
      lists.set(client, await listTools(server, client));
    };
    lists.set(client, []);
    client.setNotificationHandler(ToolListChangedNotificationSchema, refresh);
    await client
      .connect(new StdioClientTransport({ command, stderr: "ignore" }), START)
      .then(refresh)
      .catch((error: unknown) => {
        process.stderr.write(`The MCP server ${server} did not start: ${messageOf(error)}\n`);
      });
  }
  return {
    tools: () => [...lists.values()].flat().slice(0, MAX_TOOLS).map(addedTool),
    close: () => Promise.all([...lists.keys()].map((client) => client.close())),
  };
}
