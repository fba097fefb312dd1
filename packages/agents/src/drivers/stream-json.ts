import { randomUUID } from "node:crypto";
import { asObject, asObjects, asString, type JsonObject } from "@dhelix-e2e/base";
import type { AgentEvent } from "@dhelix-e2e/core";
import { notifiedOutcome } from "@dhelix-e2e/fixtures";
import { NOTIFIED_EXIT } from "../dialects/known.ts";
import { failedTurn, tokensUsed } from "./output.ts";
import { contentText, jsonLinesProtocol } from "./persistent.ts";

/** Begins the id of every prompt, by which a result shows that it answers one. */
const PROMPT_MARK = "e2e0e2e0";
const COUNTS = ["input", "cache_creation_input", "cache_read_input", "output"];

function readBlock(block: JsonObject, isReply: boolean): AgentEvent[] {
  switch (block.type) {
    case "text":
      return isReply ? [{ type: "text", text: asString(block.text) }] : [];
    case "tool_use": {
      const call = { id: asString(block.id), name: asString(block.name) };
      const whose = isReply ? {} : { bySubagent: true };
      return [{ type: "tool_start", ...call, arguments: JSON.stringify(block.input), ...whose }];
    }
    case "tool_result": {
      const result = { failed: block.is_error === true, output: contentText(block.content) };
      return [{ type: "tool_end", id: asString(block.tool_use_id), ...result }];
    }
    default:
      return [];
  }
}

function readSystem(event: JsonObject): AgentEvent[] {
  const id = asString(event.tool_use_id) || asString(event.task_id);
  switch (event.subtype) {
    case "init":
      return [{ type: "conversation", id: asString(event.session_id) }];
    case "task_started": {
      const kind = event.task_type === "local_agent" ? "agent" : "command";
      return [{ type: "background_start", id, kind, notifies: true }];
    }
    case "task_notification": {
      const { code } = new RegExp(`^${NOTIFIED_EXIT}$`).exec(asString(event.summary))?.groups ?? {};
      const status = { succeeded: event.status === "completed", failed: event.status === "failed" };
      return [{ type: "background_end", id, outcome: notifiedOutcome({ ...status, code }) }];
    }
    default:
      return [];
  }
}

/** A prompt that arrives while the agent answers a notification may be answered along with it. */
function answersOnlyItself(result: JsonObject): boolean {
  const answered = [result.user_message_uuid, result.user_message_uuids].flat();
  const holdsPrompt = answered.some((id) => asString(id).startsWith(PROMPT_MARK));
  return asObject(result.origin).kind === "task-notification" && !holdsPrompt;
}

function read(event: JsonObject): AgentEvent[] {
  switch (event.type) {
    case "system":
      return readSystem(event);
    case "assistant":
    case "user": {
      // What a subagent says is not said to the user.
      const isReply = event.type === "assistant" && !event.parent_tool_use_id;
      const blocks = asObjects(asObject(event.message).content);
      return blocks.flatMap((block) => readBlock(block, isReply));
    }
    case "result":
      if (answersOnlyItself(event)) return [{ type: "follow_up_end" }];
      // An error from the model's service comes with the subtype "success".
      if (event.is_error !== true && event.subtype === "success") {
        const counts = COUNTS.map((kind) => asObject(event.usage)[`${kind}_tokens`]);
        return [...tokensUsed("total", ...counts), { type: "turn_end" }];
      }
      return failedTurn(
        asString(event.result) ||
          asString(event.error) ||
          JSON.stringify(event.errors ?? event.subtype ?? "no result"),
      );
    default:
      return [];
  }
}

/** Claude Code's stream-json, which Amp also prints. */
export const streamJson = jsonLinesProtocol({
  id: "stream-json",
  means: ["interrupt", "type"],
  reportsUsage: true,
  read,
  ask(content) {
    const uuid = PROMPT_MARK + randomUUID().slice(PROMPT_MARK.length);
    return [{ type: "user", message: { role: "user", content }, uuid }];
  },
  interrupt: { type: "control_request", request_id: "stop", request: { subtype: "interrupt" } },
  resumeArguments: (id) => ["--resume", id],
  async answer({ type, request, request_id }, { permits }) {
    const { subtype, tool_name: name, input } = asObject(request);
    if (type !== "control_request" || subtype !== "can_use_tool") return undefined;
    const response = (await permits(`${asString(name)} ${JSON.stringify(input)}`))
      ? { behavior: "allow", updatedInput: input }
      : { behavior: "deny", message: "The user denied this." };
    return { type: "control_response", response: { subtype: "success", request_id, response } };
  },
});
