/** The scripted MCP server that a suite describes, and the calls that it gets. */
import { type JsonObject, sha256 } from "@dhelix-e2e/base";
import { duration, nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { longText } from "./long-text.ts";

const anyObject = z.record(z.string(), z.unknown());

const image = z.strictObject({
  base64: z.base64().describe("The image's bytes."),
  mimeType: nonEmptyText.optional().describe("Its type. The default is `image/png`."),
});

const result = z.strictObject({
  text: longText.optional().describe("Sends this text."),
  image: image.optional().describe("Sends an image."),
  parts: z
    .array(
      z.union([
        longText,
        image,
        z.looseObject({
          type: nonEmptyText.describe(
            "A part that has this is sent as it is written, in the protocol's own form.",
          ),
        }),
      ]),
    )
    .optional()
    .describe("Sends several texts and images."),
  structured: anyObject.optional().describe("Sends this object as structured content."),
  isError: z.boolean().optional().describe("Marks the result as a failure."),
  error: z
    .strictObject({
      code: z.int().optional().describe("The error's JSON-RPC code."),
      message: nonEmptyText.describe("The error's text."),
    })
    .optional()
    .describe("Answers with an error of the protocol, in place of a result."),
  delay: duration.optional().describe("Waits this long first."),
  dies: z.boolean().optional().describe("The server exits in place of answering."),
});

const tool = z.strictObject({
  name: z.string().min(1).describe("The tool's name, which is listed as it is written."),
  description: longText
    .optional()
    .describe(
      "Its description. The server puts a mark in front, by which the step `mcp` finds the tool.",
    ),
  inputSchema: anyObject
    .optional()
    .describe("The JSON Schema of its arguments, which is listed as it is written."),
  outputSchema: anyObject.optional().describe("The JSON Schema of its structured content."),
  result: z
    .union([longText, result])
    .optional()
    .describe(
      "What a call gives. `{{calls}}` becomes the number of calls that the server's process has had.",
    ),
  late: z
    .boolean()
    .optional()
    .describe("It is listed only after the server's first call, and the server announces that."),
});

export const mcpServerField = z.strictObject({
  name: z
    .string()
    .regex(/^[\w .-]+$/, "may hold letters, digits, spaces and . _ -")
    .default("scripted")
    .describe("The server's name in the agent's settings."),
  tools: z.array(tool).default([]).describe("The tools that it offers."),
  dead: z.boolean().optional().describe("It exits as it starts."),
  startDelay: duration.optional().describe("It waits this long before it answers anything."),
  noise: z
    .array(z.enum(["stdout", "stderr", "messages"]))
    .optional()
    .describe(
      "With `stdout` or `stderr` it logs there at its start and at each call, 4,000 lines on `stderr`. With `messages` it sends a log message and pings before each answer.",
    ),
  pageSize: z.int().positive().optional().describe("It lists so many tools at a time."),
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
