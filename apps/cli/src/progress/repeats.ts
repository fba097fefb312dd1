import { formatDuration } from "@dhelix-e2e/base/input/duration";
import type { SessionEvent } from "@dhelix-e2e/core/domain/events";

const MAX_DRIFT_SHOWN = 5;
/** A status this fresh is itself a sign of life. */
const FRESH_MS = 1000;

/** Keeps a run's progress from saying the same thing twice. */
export class Repeats {
  private readonly notices = new Set<string>();
  private readonly drift = new Set<string>();
  private readonly statuses = new Map<string, { line: string; since: number }>();

  /** The news of an event, unless some session has already had the same. */
  news(event: SessionEvent, text: string): string | undefined {
    if (event.type === "notice" && event.level === "warning") return firstTime(this.notices, text);
    if (event.type !== "drift") return text;
    if (!firstTime(this.drift, `${event.field}\n${event.diff}`)) return undefined;
    if (this.drift.size <= MAX_DRIFT_SHOWN) return text;
    return this.drift.size === MAX_DRIFT_SHOWN + 1
      ? "more drift follows; the report ranks it"
      : undefined;
  }

  /** A session's status. One that has not changed becomes a short sign of life, which CI systems wait for. */
  status(sessionId: string, line: string, event: SessionEvent): string | undefined {
    const now = Date.parse(event.ts);
    const last = this.statuses.get(sessionId);
    if (last?.line !== line) {
      this.statuses.set(sessionId, { line, since: now });
      return line;
    }
    const age = now - last.since;
    return age < FRESH_MS ? undefined : `still at it after ${formatDuration(age)}`;
  }
}

function firstTime(seen: Set<string>, text: string): string | undefined {
  if (seen.has(text)) return undefined;
  seen.add(text);
  return text;
}
