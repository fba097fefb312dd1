import { asString } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import {
  applyEvent,
  describeProgress,
  emptySummary,
  type ReplySupply,
  type RunManifest,
  type SessionEvent,
  type SessionPlan,
  type SessionSummary,
} from "@dhelix-e2e/core";
import { type TerminalWriter, toneOf } from "@dhelix-e2e/reports";
import { writerFor } from "../output/document.ts";
import { say, sayAsItIs } from "../output/print.ts";

function describeSupply(supply: ReplySupply): string {
  if (supply.kind === "cassette") return `the cassette ${supply.path}`;
  return supply.kind === "live" ? `the live model ${supply.model}` : "a script";
}

/** What is worth a lasting line, in a terminal or a pipe. */
function newsOf(plan: SessionPlan, event: SessionEvent): string | undefined {
  switch (event.type) {
    case "session_start":
      return `started with replies from ${describeSupply(event.supply)}`;
    case "notice":
      return event.level === "warning" ? `warning: ${event.message}` : event.message;
    case "drift":
      return `drift in ${event.field}, from turn ${event.turn}\n${event.diff}`;
    case "check": {
      const { verdict, type, name, message, advisory, warning, data } = event.result;
      if (verdict === "passed") return warning && `warning: ${warning}`;
      const when = event.turn === null ? "at the end" : `after turn ${event.turn}`;
      return `${advisory ? "advisory " : ""}check ${name ?? type} ${verdict} ${when}: ${message}\n${asString(data?.output)}`.trimEnd();
    }
    case "session_end": {
      const { verdict, cause, message } = event;
      if (event.knownFailure) return `FAILED, as known: ${event.knownFailure}`;
      const line = `${verdict.toUpperCase()}${cause ? ` (${cause})` : ""}: ${message}`;
      if (verdict !== "diverged" || !plan.rerecord) return line;
      return `${line}\nIf the change is intended, record again: ${plan.rerecord}`;
    }
    default:
      return undefined;
  }
}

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

/**
 * How much gets a lasting line. `all` has the evidence of each failure. The others are for a terminal in which a report
 * follows that has it: `sessions` gives each session a line, and `none` leaves only the board.
 */
export type Detail = "all" | "sessions" | "none";

/** `sessions` if a report will be printed in the terminal that shows the progress. */
export function detailFor(json = false): Detail {
  return process.stdout.isTTY && process.stderr.isTTY && !json ? "sessions" : "all";
}

/** Shows a run's events on stderr: a live board in a terminal, plain lines in a pipe. */
export class ProgressView {
  private readonly active = new Map<string, SessionSummary>();
  private readonly repeats = new Repeats();
  private finished = 0;
  private stopBoard: (() => void) | undefined;

  private constructor(
    private readonly detail: Detail,
    private readonly writer: TerminalWriter | undefined,
  ) {}

  static async open(manifest: RunManifest, detail: Detail = "all"): Promise<ProgressView> {
    const view = new ProgressView(detail, await writerFor(process.stderr));
    const total = manifest.sessions.length;
    say(`Run ${manifest.id}: ${total} ${total === 1 ? "session" : "sessions"}`);
    if (process.stderr.isTTY && process.env.TERM !== "dumb") {
      const { startBoard } = await import("./board.ts");
      // An audit adds sessions as it goes.
      const head = (): string => `${view.finished} of ${manifest.sessions.length} finished`;
      view.stopBoard = startBoard(() => ({ head: head(), sessions: view.active }));
    }
    return view;
  }

  show(plan: SessionPlan, event: SessionEvent): void {
    const summary = (event.type !== "session_start" && this.active.get(plan.id)) || emptySummary();
    this.active.set(plan.id, summary);
    applyEvent(summary, event);
    if (event.type === "session_end") {
      this.active.delete(plan.id);
      this.finished++;
      if (this.detail === "sessions") this.sayEnd(plan, summary);
    }
    const isTold = this.detail === "all" || (event.type === "notice" && event.level === "info");
    const news = isTold && newsOf(plan, event);
    const fresh = news && this.repeats.news(event, news);
    if (fresh) say(`[${plan.id}] ${fresh.replaceAll("\n", "\n    ")}`);
    if (!this.stopBoard && (event.type === "turn_end" || event.type === "heartbeat")) {
      const status = this.repeats.status(plan.id, describeProgress(summary), event);
      if (status) say(`[${plan.id}] ${status}`);
    }
  }

  close(): void {
    this.stopBoard?.();
  }

  private sayEnd({ id }: SessionPlan, { start, end }: SessionSummary): void {
    if (!end || !this.writer) return;
    const standing = end.notApplicable === undefined ? end.verdict : "not applicable";
    const time = start ? ` in ${formatDuration(Date.parse(end.ts) - Date.parse(start.ts))}` : "";
    sayAsItIs(this.writer.marked(toneOf(standing), `${id} ${standing}${time}`).join("\n"));
  }
}
