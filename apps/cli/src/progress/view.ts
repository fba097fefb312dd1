import { neutralize } from "@dhelix-e2e/base/terminal-text";
import type { SessionEvent } from "@dhelix-e2e/core/domain/events";
import type { RunManifest, SessionPlan } from "@dhelix-e2e/core/domain/manifest";
import { describeProgress } from "@dhelix-e2e/core/domain/progress";
import { applyEvent, emptySummary, type SessionSummary } from "@dhelix-e2e/core/domain/summary";
import type { createLogUpdate } from "log-update";
import { fitBoard } from "./board.ts";
import { newsOf } from "./lines.ts";
import { Repeats } from "./repeats.ts";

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
    view.print(
      `Run ${manifest.id}: ${manifest.sessions.length} ${manifest.sessions.length === 1 ? "session" : "sessions"}`,
    );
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
    process.stderr.write(`${neutralize(text)}\n`);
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
    this.board?.(
      fitBoard(`${this.finished} of ${this.manifest.sessions.length} finished`, sessions, screen),
    );
  }
}
