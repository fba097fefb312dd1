import { asObject, asObjects, asString, type JsonObject } from "@dhelix-e2e/base/json";
import type { AgentEvent } from "@dhelix-e2e/core/domain/agent";
import { contentText, jsonLinesProtocol, type Steering } from "./json-lines.ts";
import { failedTurn } from "./persistent.ts";

function readBlock(block: JsonObject, isReply: boolean): AgentEvent[] {
  switch (block.type) {
    case "text":
      return isReply ? [{ type: "text", text: asString(block.text) }] : [];
    case "tool_use":
      return [
        {
          type: "tool_start",
          id: asString(block.id),
          name: asString(block.name),
          arguments: JSON.stringify(block.input),
        },
      ];
    case "tool_result": {
      const id = asString(block.tool_use_id);
      return [
        {
          type: "tool_end",
          id,
          failed: block.is_error === true,
          output: contentText(block.content),
        },
      ];
    }
    default:
      return [];
  }
}

function read(event: JsonObject): AgentEvent[] {
  switch (event.type) {
    case "system":
      return event.subtype === "init"
        ? [{ type: "conversation", id: asString(event.session_id) }]
        : [];
    case "assistant":
    case "user": {
      // What a subagent says is not said to the user.
      const isReply = event.type === "assistant" && !event.parent_tool_use_id;
      return asObjects(asObject(event.message).content).flatMap((block) =>
        readBlock(block, isReply),
      );
    }
    case "result":
      // An error from the model's service comes with the subtype "success".
      if (event.is_error !== true && event.subtype === "success") return [{ type: "turn_end" }];
      return failedTurn(
        asString(event.result) ||
          asString(event.error) ||
          JSON.stringify(event.errors ?? event.subtype ?? "no result"),
      );
    default:
      return [];
  }
}

const steering: Steering = {
  means: ["interrupt"],
  interrupt: { type: "control_request", request_id: "stop", request: { subtype: "interrupt" } },
  resumeArguments: (id) => ["--resume", id],
  answer({ type, request, request_id }, permits) {
    const { subtype, tool_name: name, input } = asObject(request);
    if (type !== "control_request" || subtype !== "can_use_tool") return undefined;
    const response = permits(`${asString(name)} ${JSON.stringify(input)}`)
      ? { behavior: "allow", updatedInput: input }
      : { behavior: "deny", message: "The user denied this." };
    return { type: "control_response", response: { subtype: "success", request_id, response } };
  },
};

/** Claude Code's stream-json, which Amp also prints. */
export const streamJson = jsonLinesProtocol(
  "stream-json",
  (content) => [{ type: "user", message: { role: "user", content } }],
  read,
  steering,
);
