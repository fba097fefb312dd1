import {
  appendFileSync,
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readSync,
  truncateSync,
} from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "@dhelix-e2e/base/errors";
import { EVENT_FORMAT_VERSION, type SessionEnd, type SessionEvent } from "../../domain/events.ts";
import { parseEvent } from "./event-file.ts";

export type EndEvent = Extract<SessionEvent, { type: "session_end" }>;

/** The end of a session that no engine brought to its end. */
export type Closing = Pick<SessionEnd, "verdict" | "cause" | "message">;

const FIRST_READ = 4096;

/** A log's last whole line, and where it ends. Only as much of the file is read as that takes. */
function lastLine(path: string): { line: string; end: number } | undefined {
  let file: number;
  try {
    file = openSync(path, "r");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
  try {
    const { size } = fstatSync(file);
    for (let length = FIRST_READ; ; length *= 8) {
      const from = Math.max(0, size - length);
      const bytes = Buffer.alloc(size - from);
      readSync(file, bytes, 0, bytes.length, from);
      const end = bytes.lastIndexOf("\n");
      const start = end > 0 ? bytes.lastIndexOf("\n", end - 1) : -1;
      if (start >= 0 || from === 0) {
        return { line: bytes.toString("utf8", start + 1, end), end: from + end + 1 };
      }
    }
  } finally {
    closeSync(file);
  }
}

export function endOfLog(path: string): EndEvent | undefined {
  const line = lastLine(path)?.line;
  const event = line?.includes('"type":"session_end"') ? parseEvent(line, path) : undefined;
  return event?.type === "session_end" ? event : undefined;
}

export function endEvent(closing: Closing, seq: number): EndEvent {
  const head = { v: EVENT_FORMAT_VERSION, seq, ts: new Date().toISOString() };
  return { ...head, type: "session_end", ...closing, stopped: true, workDigest: "" };
}

/** Ends a log whose writer is gone, unless it has an end. A line that the writer left half done is dropped. */
export function closeLog(path: string, closing: Closing): void {
  if (endOfLog(path)) return;
  const last = lastLine(path);
  if (last) truncateSync(path, last.end);
  else mkdirSync(dirname(path), { recursive: true });
  const seq = Number(/"seq":(\d+)/.exec(last?.line ?? "")?.[1] ?? -1) + 1;
  appendFileSync(path, `${JSON.stringify(endEvent(closing, seq))}\n`);
}
