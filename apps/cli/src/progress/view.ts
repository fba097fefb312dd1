import { asString, neutralize } from "@dhelix-e2e/base";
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
import type { createLogUpdate } from "log-update";
import { say } from "../output/print.ts";

interface Screen {
  columns: number;
  rows: number;
}

const MAX_SESSIONS = 12;

/** Never too few: any character outside ASCII is taken to be a wide one. */
function heightOf(line: string, { columns }: Screen): number {
  const wide = line.replace(/[ -~]/g, "").length;
  return Math.max(1, Math.ceil((line.length + wide) / Math.max(1, columns - 1)));
}

/** As many sessions as the screen holds. Lines that scrolled off it could not be erased, and would pile up. */
export function fitBoard(head: string, sessions: readonly string[], screen: Screen): string {
  const more = (count: number): string => `  and ${count} more running`;
  // The last row is the cursor's.
  let room = screen.rows - 1 - heightOf(head, screen) - heightOf(more(sessions.length), screen);
  const shown = sessions.slice(0, MAX_SESSIONS).filter((line) => {
    room -= heightOf(line, screen);
    return room >= 0;
  });
  const left = sessions.length - shown.length;
  return [head, ...shown, ...(left > 0 ? [more(left)] : [])].join("\n");
}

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

type Board = ReturnType<typeof createLogUpdate>;

const REDRAW_MS = 100;

/** Shows a run's events on stderr: a live board in a terminal, plain lines in a pipe. */
export class ProgressView {
  private readonly active = new Map<string, SessionSummary>();
  private readonly repeats = new Repeats();
  private finished = 0;
  private redraw: NodeJS.Timeout | undefined;

  private constructor(
    private readonly manifest: RunManifest,
    private readonly board: Board | undefined,
  ) {}

  static async open(manifest: RunManifest): Promise<ProgressView> {
    const isLive = process.stderr.isTTY && process.env.TERM !== "dumb";
    const board = isLive
      ? (await import("log-update")).createLogUpdate(process.stderr, { showCursor: true })
      : undefined;
    const view = new ProgressView(manifest, board);
    const total = manifest.sessions.length;
    view.print(`Run ${manifest.id}: ${total} ${total === 1 ? "session" : "sessions"}`);
    return view;
  }

  show(plan: SessionPlan, event: SessionEvent): void {
    const summary = (event.type !== "session_start" && this.active.get(plan.id)) || emptySummary();
    this.active.set(plan.id, summary);
    applyEvent(summary, event);
    if (event.type === "session_end") {
      this.active.delete(plan.id);
      this.finished++;
    }
    const news = newsOf(plan, event);
    const fresh = news && this.repeats.news(event, news);
    if (fresh) this.print(`[${plan.id}] ${fresh.replaceAll("\n", "\n    ")}`);
    if (this.board) this.redraw ??= setTimeout(() => this.drawBoard(), REDRAW_MS);
    else if (event.type === "turn_end" || event.type === "heartbeat") {
      const status = this.repeats.status(plan.id, describeProgress(summary), event);
      if (status) this.print(`[${plan.id}] ${status}`);
    }
  }

  /** Writes a lasting line. */
  print(text: string): void {
    this.board?.clear();
    say(text);
  }

  close(): void {
    clearTimeout(this.redraw);
    this.board?.clear();
  }

  private drawBoard(): void {
    this.redraw = undefined;
    const sessions = [...this.active].map(([id, summary]) =>
      neutralize(`  ${id}  ${describeProgress(summary).replace(/\s+/g, " ")}`),
    );
    // A terminal that does not know its size says 0.
    const screen = { columns: process.stderr.columns || 80, rows: process.stderr.rows || 24 };
    const head = `${this.finished} of ${this.manifest.sessions.length} finished`;
    this.board?.(fitBoard(head, sessions, screen));
  }
}
