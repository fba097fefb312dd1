import { asNumber, asObject, asObjects, type JsonObject } from "@dhelix-e2e/base";
import type { Excerpt } from "@dhelix-e2e/core";
import {
  answered,
  COMPACTION,
  called,
  INTERRUPT,
  type LogEntry,
  type LogFormat,
  SERVICE_ERROR,
  SUBAGENT,
  said,
  textOf,
} from "./format.ts";

/** What it stores as the user's words when a command of its own runs, or a task ends. */
const OWN_MESSAGE = /^<(?:command-name|local-command-\w+|bash-\w+|task-notification)>/;

function fileOf({ file, originalFile }: JsonObject): Excerpt | undefined {
  if (typeof originalFile === "string") return { firstLine: 1, text: originalFile, isWhole: true };
  const { content, startLine, numLines, totalLines } = asObject(file);
  if (typeof content !== "string") return undefined;
  const firstLine = asNumber(startLine) || 1;
  return { firstLine, text: content, isWhole: firstLine === 1 && numLines === totalLines };
}

function userEntries(record: JsonObject, content: unknown): LogEntry[] {
  const results = asObjects(content).filter(({ type }) => type === "tool_result");
  const file = results.length === 1 ? fileOf(asObject(record.toolUseResult)) : undefined;
  if (results.length > 0) {
    return results.flatMap((result) =>
      answered(result.tool_use_id, result.content, { failed: result.is_error === true, file }),
    );
  }
  const text = textOf(content);
  if (text.startsWith("[Request interrupted by user")) return [INTERRUPT];
  return record.isMeta || OWN_MESSAGE.test(text) ? [] : said("user", content);
}

/** `~/.claude/projects/FOLDER/ID.jsonl`: each block of a message on a line, among many other records. */
export const claudeLog: LogFormat = {
  name: "Claude Code",
  recognises: (record) => "parentUuid" in record && "sessionId" in record,
  workspace: (records) => records.find(({ cwd }) => cwd)?.cwd,
  entriesOf(record) {
    const { content } = asObject(record.message);
    if (record.isSidechain) return [SUBAGENT];
    if (record.isCompactSummary || record.subtype === "compact_boundary") return [COMPACTION];
    if (record.isApiErrorMessage) return [SERVICE_ERROR];
    if (record.type === "user") return userEntries(record, content);
    if (record.type !== "assistant") return [];
    const calls = asObjects(content).filter(({ type }) => type === "tool_use");
    return [
      ...said("assistant", content),
      ...calls.map(({ id, name, input }) => called(id, name, input)),
    ];
  },
};
