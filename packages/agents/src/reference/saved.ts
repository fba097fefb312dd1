/** Keeps a conversation on disk, so that it outlasts the process. */
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base";
import type OpenAI from "openai";

type Message = OpenAI.ChatCompletionMessageParam;

const FOLDER = join(homedir(), ".reference-agent");
const UNFINISHED = "Error: the call was interrupted, and may have had part of its effect.";

export function saveHistory(id: string, history: readonly Message[]): void {
  mkdirSync(FOLDER, { recursive: true });
  writeAtomically(join(FOLDER, `${id}.json`), JSON.stringify(history));
}

export function loadHistory(id: string): Message[] {
  const path = join(FOLDER, `${id}.json`);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : [];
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
