import { asObject, asObjects, asString, type JsonObject } from "@dhelix-e2e/base";
import type { AgentEvent } from "@dhelix-e2e/core";
import { COMPACT_PROMPT, failedTurn, modelSetBy, tokensUsed } from "./output.ts";
import { contentText, type JsonLines, jsonLinesProtocol } from "./persistent.ts";

function read(event: JsonObject): AgentEvent[] {
  const id = asString(event.toolCallId);
  switch (event.type) {
    case "session":
      return [{ type: "conversation", id: asString(event.id) }];
    case "response":
      if (event.success === false) return failedTurn(asString(event.error));
      if (event.command === "compact" || event.command === "set_model")
        return [{ type: "turn_end" }];
      return event.command === "get_state"
        ? [{ type: "conversation", id: asString(asObject(event.data).sessionId) }]
        : [];
    case "message_end": {
      const { role, content, usage } = asObject(event.message);
      const text = role === "assistant" ? contentText(content) : "";
      const { input, cacheRead, cacheWrite, output } = asObject(usage);
      const used = tokensUsed("total", input, cacheRead, cacheWrite, output);
      return text ? [{ type: "text", text }, ...used] : used;
    }
    case "tool_execution_start": {
      const name = asString(event.toolName);
      return [{ type: "tool_start", id, name, arguments: JSON.stringify(event.args) }];
    }
    case "tool_execution_end": {
      const output = contentText(asObject(event.result).content);
      return [{ type: "tool_end", id, failed: event.isError === true, output }];
    }
    case "agent_end": {
      const last = asObjects(event.messages).at(-1);
      if (last?.stopReason === "length") {
        return [{ type: "notice", message: "the reply stopped at the output limit" }];
      }
      const gaveUp = last?.stopReason === "error" && event.willRetry !== true;
      return gaveUp ? [{ type: "error", message: asString(last.errorMessage) }] : [];
    }
    // A request that was too long ends the agent's run in an error, and only then is the history compacted.
    case "compaction_end":
      return event.willRetry === true ? [{ type: "recovered" }] : [];
    case "agent_settled":
      return event.aborted === true ? failedTurn("it aborted the turn") : [{ type: "turn_end" }];
    default:
      return [];
  }
}

function commandOf(message: string): JsonObject {
  if (message === COMPACT_PROMPT) return { type: "compact" };
  const [provider, ...id] = modelSetBy(message)?.split("/") ?? [];
  return provider
    ? { type: "set_model", provider, modelId: id.join("/") }
    : { type: "prompt", message };
}

export const PI_LINES: JsonLines = {
  id: "pi-rpc",
  means: ["interrupt", "type"],
  reportsUsage: true,
  read,
  ask: (message) => [{ type: "get_state" }, commandOf(message)],
  interrupt: { type: "abort" },
  type: (message) => ({ type: "prompt", message, streamingBehavior: "steer" }),
  resumeArguments: (id) => ["--session", id],
};

/** pi's `--mode rpc`. Its `--mode json` prints the same events. */
export const piRpc = jsonLinesProtocol(PI_LINES);
