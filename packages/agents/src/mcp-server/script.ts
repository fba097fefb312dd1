/** Writes a suite's MCP server out in the protocol's own forms, so that the server only has to send them. */
import { isObject, type JsonObject } from "@dhelix-e2e/base";
import { milliseconds } from "@dhelix-e2e/base/input";
import { type LongText, type McpServer, mcpMark, writtenOut } from "@dhelix-e2e/core";

type Tool = McpServer["tools"][number];
type Result = Exclude<NonNullable<Tool["result"]>, LongText>;
type Part = NonNullable<Result["parts"]>[number];

export interface ScriptedTool extends Pick<Result, "error" | "dies"> {
  listed: JsonObject & { name: string };
  result: JsonObject;
  delayMs?: number;
  late?: boolean;
}

export interface ServerScript extends Pick<McpServer, "name" | "dead" | "noise" | "pageSize"> {
  tools: ScriptedTool[];
  startDelayMs?: number;
  /** The file in which it notes each call. */
  callsFile: string;
}

const isText = (given: unknown): given is LongText => !isObject(given) || "repeat" in given;

function contentOf(part: Part): JsonObject {
  if (isText(part)) return { type: "text", text: writtenOut(part) };
  if ("type" in part) return part;
  return { type: "image", data: part.base64, mimeType: part.mimeType ?? "image/png" };
}

function scriptedTool({
  name,
  description = "",
  result = "OK",
  late,
  ...schemas
}: Tool): ScriptedTool {
  const given: Result = isText(result) ? { text: result } : result;
  const { text, image, parts = [], structured, isError, error, dies, delay } = given;
  const content = [text, image, ...parts].filter((part) => part !== undefined).map(contentOf);
  // The mark comes first, because agents cut long descriptions.
  const marked = `${mcpMark(name)} ${writtenOut(description)}`.trim();
  return {
    listed: { name, description: marked, inputSchema: { type: "object" }, ...schemas },
    result: { content, structuredContent: structured, isError },
    error,
    dies,
    late,
    delayMs: milliseconds(delay),
  };
}

export function serverScriptOf(server: McpServer, callsFile: string): ServerScript {
  const { tools, startDelay, ...same } = server;
  const startDelayMs = milliseconds(startDelay);
  return { ...same, tools: tools.map(scriptedTool), startDelayMs, callsFile };
}
