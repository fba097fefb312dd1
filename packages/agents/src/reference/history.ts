/** A conversation's history: kept within the model's context window, and on disk so that it outlasts the process. */
import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base";
import type { Message, Model } from "./model.ts";

const FOLDER = join(homedir(), ".reference-agent");
const UNFINISHED = "Error: the call was interrupted, and may have had part of its effect.";
const CHARACTERS_PER_TOKEN = 4;
const DROPPED = "(output dropped to save context)";
const SUMMARY_HEADING = "A summary of the conversation so far:";
const SUMMARY_REQUEST =
  "Summarize the conversation so far. Keep every rule, fact and open task that the rest of the work needs.";

/** Gives up the oldest tool outputs first; what was asked and said always stays. */
export function dropOldOutputs(history: readonly Message[], maxTokens: number): void {
  let excess = JSON.stringify(history).length - maxTokens * CHARACTERS_PER_TOKEN;
  for (const message of history.slice(0, -1)) {
    if (excess <= 0) return;
    if (message.role !== "tool" || message.content.length <= DROPPED.length) continue;
    excess -= message.content.length - DROPPED.length;
    message.content = DROPPED;
  }
}

/**
 * The history with a summary in place of its older part, or undefined if it has none. The turn's prompt stays, and so
 * do the newest calls with their results, which the model has not seen yet.
 */
export async function summarised(
  history: readonly Message[],
  model: Model,
  signal: AbortSignal,
): Promise<Message[] | undefined> {
  const promptAt = history.findLastIndex(({ role }) => role === "user");
  const newestAt = history.findLastIndex(({ role }) => role !== "tool");
  const older = history.slice(0, newestAt);
  if (!older.some(({ role }) => role === "assistant")) return undefined;

  const { text } = await model.ask([...older, { role: "user", content: SUMMARY_REQUEST }], signal);
  if (text === "") return undefined;
  const summary: Message = { role: "user", content: `${SUMMARY_HEADING}\n${text}` };
  const newest = history.filter((_, at) => at === promptAt || at >= newestAt);
  return [summary, ...newest];
}

const pathOf = (id: string): string => join(FOLDER, `${id}.jsonl`);

const savedText = (id: string): string =>
  existsSync(pathOf(id)) ? readFileSync(pathOf(id), "utf8") : "";

/** One message a line. New ones are appended; after any other change, the file is replaced whole. */
export function saveHistory(id: string, history: readonly Message[]): void {
  mkdirSync(FOLDER, { recursive: true });
  const text = history.map((message) => `${JSON.stringify(message)}\n`).join("");
  const saved = savedText(id);
  if (text.startsWith(saved)) appendFileSync(pathOf(id), text.slice(saved.length));
  else writeAtomically(pathOf(id), text);
}

/** What follows the last line break is a write that a crash cut short. */
export function loadHistory(id: string): Message[] {
  const lines = savedText(id).split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

/** Results for the calls that an interrupt or a kill left without one. Providers refuse a history that lacks them. */
export function missingResults(history: readonly Message[]): Message[] {
  const at = history.findLastIndex(({ role }) => role !== "tool");
  const last = history[at];
  const calls = last?.role === "assistant" ? (last.tool_calls ?? []) : [];
  const answered = history.length - at - 1;
  return calls
    .slice(answered)
    .map(({ id }) => ({ role: "tool", tool_call_id: id, content: UNFINISHED }));
}
