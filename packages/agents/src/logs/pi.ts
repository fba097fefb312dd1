import { asObject, asObjects } from "@dhelix-e2e/base";
import {
  answered,
  COMPACTION,
  called,
  flagOf,
  INTERRUPT,
  type LogFormat,
  SERVICE_ERROR,
  said,
} from "./format.ts";

/** `~/.pi/agent/sessions/FOLDER/….jsonl`: a head, and then a message on each line. */
export const piLog: LogFormat = {
  name: "pi",
  recognises: (record) => record.type === "session" && "cwd" in record,
  workspace: (records) => records.find(({ cwd }) => cwd)?.cwd,
  entriesOf({ type, message }) {
    if (type === "compaction") return [COMPACTION];
    const { role, content, toolCallId, isError, stopReason } = asObject(message);
    if (role === "user") return said(role, content);
    if (role === "toolResult") return answered(toolCallId, content, { failed: flagOf(isError) });
    if (role !== "assistant") return [];
    if (stopReason === "error") return [SERVICE_ERROR];
    if (stopReason === "aborted") return [INTERRUPT];
    const calls = asObjects(content).filter((part) => part.type === "toolCall");
    return [...said(role, content), ...calls.map((one) => called(one.id, one.name, one.arguments))];
  },
};
