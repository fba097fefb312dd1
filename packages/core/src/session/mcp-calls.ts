import { asObject, asString, parseJson } from "@dhelix-e2e/base";
import { FolderView } from "@dhelix-e2e/sandbox/workspace";
import { MCP_CALLS_FILE, type McpCall } from "../domain/mcp.ts";
import type { SessionSummary } from "../domain/summary.ts";

/** The calls that the suite's MCP server has noted since the turn before ended. `home` is the agent's, on the host. */
export function newMcpCalls(home: string, { turns }: SessionSummary): McpCall[] {
  const known = turns.flatMap(({ mcpCalls = [] }) => mcpCalls).length;
  const text = new FolderView(home).readText(MCP_CALLS_FILE) ?? "";
  return text
    .split("\n")
    .slice(known, -1)
    .map((line) => asObject(parseJson(line)))
    .map((call) => ({ tool: asString(call.tool), arguments: asObject(call.arguments) }));
}
