import { messageOf, unlessAborted } from "@dhelix-e2e/base";
import { Abandonment, type Ledger, type SessionEvent, SessionStop } from "@dhelix-e2e/core";
import type { Journal } from "@dhelix-e2e/core/session";
import type { RunRecords } from "../queue/records.ts";
import type { DaemonContext } from "./context.ts";

const WATCH_MS = 500;
const TAKEN_OVER = "another attempt has taken its place";

const sortable = (count: number): string => String(count).padStart(8, "0");

/** One go at a session on this worker. Everything that it writes to Redis is refused once a newer one has begun. */
export class Attempt {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private readonly watcher: NodeJS.Timeout;
  private lastContact = Date.now();
  private lastWatch = Date.now();
  private stalledWorker = false;
  private isAsking = false;
  private eventsSent = 0;
  private result: Promise<boolean> | undefined;

  constructor(
    private readonly context: DaemonContext,
    private readonly records: RunRecords,
    private readonly sessionId: string,
    readonly number: number,
  ) {
    this.watcher = setInterval(() => this.watch(), WATCH_MS);
  }

  /** Stops without a verdict. The session goes back to the queue. */
  abandon(why: string): void {
    this.controller.abort(new Abandonment(why));
  }

  /** With the private Redis, readers have the log on disk, so only the result is sent. */
  publish(event: SessionEvent): void {
    if (event.type === "session_end") {
      const args = [this.eventsSent, JSON.stringify(event), event.verdict];
      this.result = this.records.change("finish", this.sessionId, this.number, ...args);
      this.result.catch(() => undefined);
    } else if (this.context.site.shared) {
      this.write("event", this.eventsSent++, JSON.stringify(event)).catch(() => undefined);
    }
  }

  /** Whether Redis took this attempt's result as the session's. */
  async isAccepted(): Promise<boolean> {
    return (await this.result) ?? false;
  }

  async journal(): Promise<Journal> {
    let written = 0;
    return {
      earlier: await this.records.journalLines(this.sessionId),
      append: (line) =>
        this.write("journal", `${sortable(this.number)}:${sortable(written++)}`, line),
      confirm: () => this.write("confirm"),
    };
  }

  ledger(): Ledger {
    let charges = 0;
    return {
      add: (_, { tokens, costUsd }) => this.write("charge", ++charges, tokens, costUsd.toFixed(12)),
      totals: (sessionId) => this.records.spend(sessionId),
    };
  }

  /** Lets go of a session that got no result. `blame`, or a worker that stood still under it, counts as a loss. */
  async release(blame: boolean): Promise<void> {
    const losses = blame || this.stalledWorker ? 1 : 0;
    await this.records.change("release", this.sessionId, this.number, losses);
  }

  close(): void {
    clearInterval(this.watcher);
  }

  /** A write that fails says nothing about the agent, so it ends the attempt and not the session. */
  private async write(
    name: "event" | "journal" | "charge" | "confirm",
    ...args: (string | number)[]
  ): Promise<void> {
    const change = this.records.change(name, this.sessionId, this.number, ...args);
    // The write is still sent when Redis returns, also if the session has stopped.
    const why = await unlessAborted(this.signal, change).then(
      (isAccepted) => (isAccepted ? undefined : TAKEN_OVER),
      (error: unknown) => `Redis refused a write: ${messageOf(error)}`,
    );
    if (why !== undefined) this.abandon(why);
    // The answer may be from before this process was paused.
    this.abandonIfOutOfTouch();
    if (this.signal.reason instanceof Abandonment || why !== undefined) throw this.signal.reason;
  }

  private abandonIfOutOfTouch(): void {
    this.stalledWorker ||= Date.now() - this.lastWatch > this.context.lockMs / 2;
    // Wall time, which also passes while the machine sleeps. The session's own limits must not judge this gap.
    if (Date.now() - this.lastContact > this.context.lockMs) {
      this.abandon("it was out of touch for longer than its lock");
    }
  }

  private watch(): void {
    this.abandonIfOutOfTouch();
    this.lastWatch = Date.now();
    if (this.isAsking) return;
    this.isAsking = true;
    Promise.all([this.records.session(this.sessionId), this.records.stopReason()])
      .then(([{ attempt }, stop]) => {
        this.lastContact = Date.now();
        if (attempt !== this.number) this.abandon(TAKEN_OVER);
        else if (stop !== undefined) this.controller.abort(new SessionStop("cancelled", stop));
      })
      .catch(() => undefined)
      .finally(() => {
        this.isAsking = false;
      });
  }
}
