import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { writeAtomically } from "@dhelix-e2e/base/atomic-write";
import { InputError } from "@dhelix-e2e/base/errors";
import { isObject, parseJson } from "@dhelix-e2e/base/json";
import { EVENT_FORMAT_VERSION, type SessionEvent } from "../../domain/events.ts";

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

/** The events after byte `offset`. A last line that is still being written waits for the next call. */
export function readEventFile(
  path: string,
  offset = 0,
): { events: SessionEvent[]; offset: number } {
  if (!existsSync(path)) return { events: [], offset };
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(Math.max(0, fstatSync(file).size - offset));
    readSync(file, bytes, 0, bytes.length, offset);
    const whole = bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
    const lines = whole.toString("utf8").split("\n").filter(Boolean);
    return { events: lines.map((line) => parseEvent(line, path)), offset: offset + whole.length };
  } finally {
    closeSync(file);
  }
}

/** Replaces a finished log. Returns the events as they were written, numbered anew. */
export function rewriteEventFile(path: string, events: readonly SessionEvent[]): SessionEvent[] {
  const numbered = events.map((event, seq) => ({ ...event, seq }));
  const lines = numbered.map((event) => `${JSON.stringify(event)}\n`);
  writeAtomically(path, lines.join(""), { durable: true });
  return numbered;
}
