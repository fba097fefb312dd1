import { existsSync } from "node:fs";
import { join } from "node:path";
import { isObject, parseJson } from "@dhelix-e2e/base";
import { type SessionSummary, summarize, type ToolUse, type TurnRecord } from "@dhelix-e2e/core";
import { EVENTS_FILE, readEventFile } from "@dhelix-e2e/core/session";
import { driftOf } from "../content/drift.ts";
import type { Fact } from "../content/head.ts";
import type { SessionReport } from "../model/schema.ts";
import { clip, shortened } from "../model/wording.ts";
import { readSentRequests } from "../requests/sent.ts";
import { fileDiff, withoutLines } from "./diffs.ts";

const MAX_ARGUMENTS = 30;
const MAX_FILES = 200;
const MAX_DIFFS = 60;
const USER_ACTIONS = {
  interrupt: "Interrupted the agent",
  kill: "Killed the agent",
  allow: "Allowed:",
  deny: "Denied:",
  type: "Typed during the turn:",
  restart: "Restarted the agent",
  tear: "Tore the last line of",
};

export type ToolStep = ReturnType<typeof toolStep>;
export type TranscriptLine = ToolStep | { kind: "text" | "error" | "fault"; text: string };
export type TurnTranscript = ReturnType<typeof transcriptOf>[number];
export type SessionDetail = ReturnType<typeof detailOf>;

function toolStep({ name, arguments: raw, actions: [action], result }: ToolUse) {
  const parsed = parseJson(raw);
  const entries = isObject(parsed)
    ? Object.entries(parsed).slice(0, MAX_ARGUMENTS)
    : [["arguments", raw] as const];
  return {
    kind: "tool" as const,
    name,
    subject: clip(action?.command ?? action?.pattern ?? action?.path ?? "", 200),
    arguments: entries.map(
      ([key, value]): Fact => [
        clip(key, 80),
        shortened(typeof value === "string" ? value : JSON.stringify(value, null, 2)),
      ],
    ),
    result: result ? { failed: result.failed, text: shortened(result.text) } : null,
  };
}

function stepsOf(
  { exchanges, toolUses, reply }: TurnRecord,
  wasCancelled: boolean,
): TranscriptLine[] {
  if (exchanges.length === 0) return toolUses.map(toolStep);
  return exchanges.flatMap(({ index, text, error, origin, side, finish }): TranscriptLine[] => {
    const calls = toolUses.filter(({ exchange }) => exchange === index).map(toolStep);
    const isNews =
      !side && text.trim() !== "" && (calls.length > 0 || !reply.includes(text.trim()));
    if (origin === "fault") {
      return [
        { kind: "fault", text: shortened(error ?? "A reply that the suite planted.") },
        ...calls,
      ];
    }
    if (wasCancelled && finish === "incomplete" && index === exchanges.at(-1)?.index) {
      return [{ kind: "text", text: "The session was cancelled while it waited for a reply." }];
    }
    if (error !== undefined) return [{ kind: "error", text: shortened(error) }];
    return isNews ? [{ kind: "text", text: shortened(text) }, ...calls] : calls;
  });
}

function transcriptOf({ start, end, turns }: SessionSummary) {
  const objects = join(start?.dir ?? "", "objects");
  const isHere = start !== undefined && existsSync(objects);
  return turns.map((turn) => ({
    prompt: shortened(turn.prompt),
    steps: stepsOf(turn, end?.verdict === "cancelled" && turn === turns.at(-1)),
    reply: shortened(turn.reply),
    problem: turn.problem,
    screen: turn.screen,
    /** What the user did besides typing, in words. */
    userActions: turn.userActions?.map(({ action, detail }) => `${USER_ACTIONS[action]} ${detail}`),
    files: turn.changes.slice(0, MAX_FILES).map((file, at) => {
      if (!isHere) {
        return withoutLines(
          file,
          `Its versions are not on this machine. The session ran on ${start?.host}.`,
        );
      }
      return at < MAX_DIFFS
        ? fileDiff(objects, file)
        : withoutLines(file, `Only a turn's first ${MAX_DIFFS} files are shown.`);
    }),
    /** How many changed files are not listed. */
    moreFiles: Math.max(0, turn.changes.length - MAX_FILES),
  }));
}

/** All that a session's page shows. Without a summary, it holds only what the report says. */
export function detailOf(session: SessionReport, summary: SessionSummary | undefined) {
  return {
    session,
    drift: driftOf([session]),
    /** Null when the page had no room for it, or no evidence to make it from. */
    transcript: summary ? transcriptOf(summary) : null,
    sent: summary ? readSentRequests(summary) : null,
  };
}

/** For a session that is known from a report.json, if its evidence is on this machine. */
export function storedSummary({ dir }: SessionReport): SessionSummary | undefined {
  const log = dir && join(dir, EVENTS_FILE);
  return log && existsSync(log) ? summarize(readEventFile(log).events) : undefined;
}
