/** The scripted MCP server that a suite describes, and the calls that it gets. */
import { type JsonObject, sha256 } from "@dhelix-e2e/base";
import { duration, nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { longText } from "./long-text.ts";

const anyObject = z.record(z.string(), z.unknown());

const image = z.strictObject({ base64: z.base64(), mimeType: nonEmptyText.optional() });

const result = z.strictObject({
  text: longText.optional(),
  image: image.optional(),
  /** A part with a `type` is sent as it is, in the protocol's own form. */
  parts: z.array(z.union([longText, image, z.looseObject({ type: nonEmptyText })])).optional(),
  structured: anyObject.optional(),
  isError: z.boolean().optional(),
  /** An error of the protocol, in place of a result. */
  error: z.strictObject({ code: z.int().optional(), message: nonEmptyText }).optional(),
  delay: duration.optional(),
  /** The server exits in place of answering. */
  dies: z.boolean().optional(),
});

const tool = z.strictObject({
  name: z.string().min(1),
  description: longText.optional(),
  inputSchema: anyObject.optional(),
  outputSchema: anyObject.optional(),
  result: z.union([longText, result]).optional(),
  /** It is listed only after the first call, which the server then announces. */
  late: z.boolean().optional(),
});

export const mcpServerField = z.strictObject({
  name: z
    .string()
    .regex(/^[\w .-]+$/, "may hold letters, digits, spaces and . _ -")
    .default("scripted"),
  tools: z.array(tool).default([]),
  /** It exits as it starts. */
  dead: z.boolean().optional(),
  startDelay: duration.optional(),
  /** The streams to which it also writes lines that are no messages, or `messages` that answer nothing. */
  noise: z.array(z.enum(["stdout", "stderr", "messages"])).optional(),
  pageSize: z.int().positive().optional(),
});
export type McpServer = z.infer<typeof mcpServerField>;

export interface McpCall {
  tool: string;
  arguments: JsonObject;
}

/** Below the agent's HOME. The server adds a line of JSON for each call. */
export const MCP_CALLS_FILE = ".dhelix-e2e/mcp-calls.jsonl";

/** Begins a tool's description. Agents rename tools by rules of their own, so a script finds one by this. */
export const mcpMark = (toolName: string): string => `[ref ${sha256(toolName).slice(0, 8)}]`;
