import { codeOf, messageOf, TimeLimit } from "@dhelix-e2e/base";
import { Divergence, type Finding } from "@dhelix-e2e/fixtures/replay";
import { UngradableWorkspace } from "@dhelix-e2e/sandbox/workspace";
import type { ErrorCause, Verdict } from "./events.ts";

export interface StopDetails {
  cause?: ErrorCause;
  divergence?: Finding;
  timeLimit?: boolean;
  exchangeLimit?: boolean;
  /** The agent died, or ended its turn with an error. */
  crash?: boolean;
  diskFull?: boolean;
  /** The service was down, silent or throttling, so the session may fare better later. */
  isOutage?: boolean;
}

/** Why a session ends before its last turn is through. */
export class SessionStop extends Error {
  constructor(
    readonly verdict: Exclude<Verdict, "passed">,
    message: string,
    readonly details: StopDetails = {},
  ) {
    super(message);
  }
}

/** Ends an attempt with no verdict, and with nothing more written: the session will be resumed. */
export class Abandonment extends SessionStop {
  constructor(why: string) {
    super("cancelled", why);
  }
}

/** A failure that depends on more than the exchanges, so that a cassette must note it to replay it. */
export class ImposedStop extends SessionStop {
  constructor(message: string) {
    super("failed", message);
  }
}

/** The agent cannot take this suite. That is neither a pass nor a failure. */
export class NotApplicable extends SessionStop {
  constructor(readonly why: string) {
    super("unverified", `Not applicable: ${why}`);
  }
}

export const notApplicable = (why: string): NotApplicable => new NotApplicable(why);

/** Anything unforeseen is the harness's fault, and says nothing about the agent. */
export function asStop(reason: unknown): SessionStop {
  if (reason instanceof SessionStop) return reason;
  if (reason instanceof Divergence) {
    return new SessionStop("diverged", reason.message, { divergence: reason.finding });
  }
  if (reason instanceof UngradableWorkspace) return new SessionStop("failed", reason.message);
  const diskFull = codeOf(reason) === "ENOSPC" || undefined;
  return new SessionStop("errored", messageOf(reason), { cause: "harness", diskFull });
}

/** Why an aborted signal ends a session. */
export function cancellation({ reason }: AbortSignal): SessionStop {
  return reason instanceof SessionStop ? reason : new SessionStop("cancelled", "Cancelled.");
}

/** The time limits that outlast an attempt, with the milliseconds that each has left. */
export interface TimeLeft {
  session?: number;
  turn?: number;
}

/** Holds the first reason to stop; later ones are its consequences. `settleStop` decides which stop the session reports. */
export class StopSwitch {
  private first: SessionStop | undefined;
  private readonly limits = new Map<TimeLimit, keyof TimeLeft | undefined>();
  private waitsForUser = 0;
  private notify: () => void = () => undefined;
  thrown = this.nextThrow();

  constructor(private readonly hasTimeLimits = true) {}

  get reason(): SessionStop | undefined {
    return this.first;
  }

  stop(reason: unknown): void {
    this.first ??= asStop(reason);
    this.notify();
  }

  /** Lets a session go on after a stop that ended only one turn. Limits that have no name were that turn's. */
  lift(): void {
    this.first = undefined;
    this.thrown = this.nextThrow();
    for (const [limit, name] of this.limits) if (!name) limit.cancel();
  }

  private nextThrow(): Promise<void> {
    return new Promise((resolve) => {
      this.notify = resolve;
    });
  }

  /** Stops after a delay, unless the returned function is called first. */
  stopAfter(delayMs: number, reason: SessionStop, name?: keyof TimeLeft): () => void {
    if (!this.hasTimeLimits) return () => undefined;
    const limit = new TimeLimit(
      delayMs,
      () => this.stop(reason),
      () => this.waitsForUser > 0,
    );
    this.limits.set(limit, name);
    return () => {
      limit.cancel();
      this.limits.delete(limit);
    };
  }

  /** Moves every running time limit back, for time that is not the agent's. */
  postpone(ms: number): void {
    for (const limit of this.limits.keys()) limit.leftMs += ms;
  }

  /** No limit runs while the user takes their time. Resolves to undefined if the session is stopped meanwhile. */
  async awaitUser<T>(answer: Promise<T>): Promise<T | undefined> {
    this.waitsForUser++;
    try {
      return await Promise.race([answer, this.thrown.then(() => undefined)]);
    } finally {
      this.waitsForUser--;
    }
  }

  timeLeft(): TimeLeft {
    const left: TimeLeft = {};
    for (const [limit, name] of this.limits) if (name) left[name] = Math.round(limit.leftMs);
    return left;
  }

  /** Sets the limits to where an earlier attempt had them. */
  restoreTimeLeft(left: TimeLeft): void {
    for (const [limit, name] of this.limits) if (name) limit.leftMs = left[name] ?? limit.leftMs;
  }

  /** Wraps a callback that no caller awaits, so that its failure ends this session and not the process. */
  guard<Args extends unknown[]>(callback: (...args: Args) => void): (...args: Args) => void {
    return (...args) => {
      try {
        callback(...args);
      } catch (error) {
        this.stop(error);
      }
    };
  }
}

export const timeLimitStop = (message: string): SessionStop =>
  new SessionStop("failed", message, { timeLimit: true });

/** A drill that cannot be put in the agent's words does not apply to it. Any other suite is wrongly set up. */
export const unplayableStop = (why: string, isDrill: boolean): SessionStop =>
  isDrill ? notApplicable(why) : new SessionStop("errored", why, { cause: "harness" });
