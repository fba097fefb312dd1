import type { AgentEvent } from "@dhelix-e2e/core/agent/adapter";
import { asObject, asString, parseJson } from "@dhelix-e2e/fixtures/json";

export const DHELIX_JSON = "dhelix-json";

/**
 * Reads a line of dhelix's stream-json, which the reference agent also prints. Deltas are skipped because
 * the result repeats them, and so are lines that are not JSON, such as dotenv's banner.
 */
export function parseDhelixLine(line: string): AgentEvent[] {
  const event = asObject(parseJson(line));
  const id = asString(event.id);
  switch (event.type) {
    case "tool-start":
      return [{ type: "tool_start", id, name: asString(event.name) }];
    case "tool-complete":
      return [{ type: "tool_end", id, failed: event.isError === true }];
    case "error":
      return [{ type: "error", message: asString(event.error) }, { type: "turn_end" }];
    case "result": {
      const events: AgentEvent[] = [{ type: "text", text: asString(event.text) }];
      if (event.sessionId) events.unshift({ type: "conversation", id: asString(event.sessionId) });
      if (event.aborted === true) events.push({ type: "error", message: "it aborted the turn" });
      return [...events, { type: "turn_end" }];
    }
    default:
      return [];
  }
}
