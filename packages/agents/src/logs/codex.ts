import { asObject, asString, type JsonObject } from "@dhelix-e2e/base";
import {
  answered,
  COMPACTION,
  called,
  INTERRUPT,
  type LogEntry,
  type LogFormat,
  said,
} from "./format.ts";

function itemEntries(item: JsonObject): LogEntry[] {
  const { type, role, content, call_id: id } = item;
  if (type === "function_call") return [called(id, item.name, item.arguments)];
  if (type === "custom_tool_call") return [called(id, item.name, item.input)];
  if (asString(type).endsWith("_call_output")) return answered(id, item.output);
  const isSpeech = type === "message" && (role === "user" || role === "assistant");
  return isSpeech ? said(role, content) : [];
}

/** `~/.codex/sessions/…/rollout-….jsonl`: the items of the Responses protocol, among events that repeat them. */
export const codexLog: LogFormat = {
  name: "Codex",
  recognises: ({ type }) => type === "session_meta" || type === "response_item",
  workspace: (records) => records.map(({ payload }) => asObject(payload).cwd).find(Boolean),
  entriesOf({ type, payload }) {
    const item = asObject(payload);
    if (type === "compacted") return [COMPACTION];
    if (item.type === "turn_aborted") return [INTERRUPT];
    return type === "response_item" ? itemEntries(item) : [];
  },
};
