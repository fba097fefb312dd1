import { appendFileSync, mkdirSync, statSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, isObject, parseJson, writeAtomically } from "@dhelix-e2e/base";
import { readPart } from "@dhelix-e2e/base/input";
import { EVENT_FORMAT_VERSION, type SessionEnd, type SessionEvent } from "../../domain/events.ts";

export type EndEvent = Extract<SessionEvent, { type: "session_end" }>;

/** The end of a session that no engine brought to its end. */
export type Closing = Pick<SessionEnd, "verdict" | "cause" | "message">;

const FIRST_READ = 4096;

/** A log's last whole line, and where it ends. Only as much of the file is read as that takes. */
function lastLine(path: string): { line: string; end: number; size: number } {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  for (let length = FIRST_READ; ; length *= 8) {
    const from = Math.max(0, size - length);
    const bytes = readPart(path, from, size - from);
    const end = bytes.lastIndexOf("\n");
    const start = end > 0 ? bytes.lastIndexOf("\n", end - 1) : -1;
    if (start >= 0 || from === 0) {
      return { line: bytes.toString("utf8", start + 1, end), end: from + end + 1, size };
    }
  }
}

export function endOfLog(path: string): EndEvent | undefined {
  const { line } = lastLine(path);
  const event = line.includes('"type":"session_end"') ? parseEvent(line, path) : undefined;
  return event?.type === "session_end" ? event : undefined;
}

export function endEvent(closing: Closing, seq: number): EndEvent {
  const head = { v: EVENT_FORMAT_VERSION, seq, ts: new Date().toISOString() };
  return { ...head, type: "session_end", ...closing, stopped: true, workDigest: "" };
}

/** Ends a log whose writer is gone, unless it has an end. A line that the writer left half done is dropped. */
export function closeLog(path: string, closing: Closing): void {
  if (endOfLog(path)) return;
  const { line, end, size } = lastLine(path);
  mkdirSync(dirname(path), { recursive: true });
  if (end < size) truncateSync(path, end);
  const seq = Number(/"seq":(\d+)/.exec(line)?.[1] ?? -1) + 1;
  appendFileSync(path, `${JSON.stringify(endEvent(closing, seq))}\n`);
}

export const EVENTS_FILE = "events.jsonl";

/**
 * The first logs did not say whether a session was stopped, but one that was not ended on one of these sentences.
 * They are part of that format, and do not follow today's wording.
 * Takes "2 of 8 checks failed. First: …"; leaves "Turn 2 ran past its limit of 3m."
 */
const FIRST_GRADED_ENDINGS =
  /^(\d+ of \d+ checks (passed\.$|(failed|unverified)\. First: )|No check ran\. |Not every turn completed\.$)/;

function withMissingFacts(event: SessionEvent): SessionEvent {
  if (event.type !== "session_end" || event.stopped !== undefined) return event;
  return { ...event, stopped: !FIRST_GRADED_ENDINGS.test(event.message) };
}

/** `where` says in errors which log is meant. */
export function parseEvent(line: string, where: string): SessionEvent {
  const event = parseJson(line);
  if (!isObject(event) || typeof event.v !== "number" || typeof event.type !== "string") {
    throw new InputError(
      `${where} is damaged: one of its lines is not an event.`,
      "Restore it, or run the session again.",
    );
  }
  if (event.v > EVENT_FORMAT_VERSION) {
    throw new InputError(
      `${where} was written by a newer dhelix-e2e.`,
      "Upgrade dhelix-e2e to read it.",
    );
  }
  return withMissingFacts(event as unknown as SessionEvent);
}

/** The lines after byte `from`, and where they end. A last line that is still being written, or never will be, is left out. */
export function wholeLines(path: string, from = 0): { lines: string[]; offset: number } {
  const bytes = readPart(path, from);
  const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
  return { lines: whole.toString("utf8").split("\n").filter(Boolean), offset: from + whole.length };
}

/** The events after byte `from`. */
export function readEventFile(path: string, from = 0): { events: SessionEvent[]; offset: number } {
  const { lines, offset } = wholeLines(path, from);
  return { events: lines.map((line) => parseEvent(line, path)), offset };
}

/** Replaces a finished log. Returns the events as they were written, numbered anew. */
export function rewriteEventFile(path: string, events: readonly SessionEvent[]): SessionEvent[] {
  const numbered = events.map((event, seq) => ({ ...event, seq }));
  const lines = numbered.map((event) => `${JSON.stringify(event)}\n`);
  writeAtomically(path, lines.join(""), { durable: true });
  return numbered;
}
