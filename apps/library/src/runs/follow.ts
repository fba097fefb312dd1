import { setTimeout as delay } from "node:timers/promises";
import type { RunState } from "@dhelix-e2e/core";
import type { RunHooks } from "@dhelix-e2e/core/run";
import { RedisUnusable } from "@dhelix-e2e/daemon/machine/redis-target";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import type { Cursor, RunReader, RunStanding } from "@dhelix-e2e/daemon/read/reader";
import { SharedReader } from "@dhelix-e2e/daemon/read/shared";

const POLL_MS = 150;
/** How long a daemon or a Redis that goes away under a `tail` has to come back. */
const RESTART_MS = 30_000;

export interface FollowHooks extends Pick<RunHooks, "onEvent"> {
  /** Aborting stops the following, and not the run. */
  signal?: AbortSignal;
  /** Hears what the run, or its follower, is waiting for. */
  onWait(message: string): void;
}

/** Passes on what is new in a run each time that it is asked. */
class RunFollower {
  private readonly cursors = new Map<string, Cursor | undefined>();
  private readonly shownToEnd = new Map<string, string>();
  private reasons = new Set<string>();

  constructor(
    private readonly reader: RunReader,
    private readonly hooks: FollowHooks,
  ) {}

  async catchUp(): Promise<RunStanding> {
    const standing = await this.reader.standing();
    for (const [at, plan] of this.reader.manifest.sessions.entries()) {
      const status = standing.sessions[at]?.status;
      if (status === "waiting" || this.shownToEnd.get(plan.id) === status) continue;
      const { events, cursor } = await this.reader.read(plan.id, this.cursors.get(plan.id));
      this.cursors.set(plan.id, cursor);
      for (const event of events) {
        this.hooks.onEvent(plan, event);
        if (event.type === "session_end") this.shownToEnd.set(plan.id, event.verdict);
      }
    }
    const reasons = new Set(standing.sessions.flatMap(({ reason }) => reason ?? []));
    for (const reason of reasons) {
      if (!this.reasons.has(reason)) this.hooks.onWait(`Waiting: ${reason}`);
    }
    this.reasons = reasons;
    return standing;
  }

  async untilOver(): Promise<RunStanding> {
    let standing = await this.catchUp();
    let troubleSince: number | undefined;
    while (standing.phase === "active" && !this.hooks.signal?.aborted) {
      await delay(POLL_MS);
      const next = await this.catchUp().catch((error: unknown) => {
        if (error instanceof RedisUnusable) return error;
        throw error;
      });
      const isAway =
        next instanceof Error ||
        (next.phase === "interrupted" && this.reader.placement !== undefined);
      if (isAway && troubleSince === undefined) {
        this.hooks.onWait(
          `${next instanceof Error ? "Redis" : "The daemon"} is away; waiting ${RESTART_MS / 1000}s for it.`,
        );
      }
      troubleSince = isAway ? (troubleSince ?? Date.now()) : undefined;
      if (troubleSince !== undefined && Date.now() - troubleSince < RESTART_MS) continue;
      if (next instanceof Error) throw next;
      standing = next;
    }
    return standing;
  }
}

/** Passes on a run's events from its start, until nothing works on it any more. */
export async function followRun(
  runs: RunDirectory,
  reader: RunReader,
  hooks: FollowHooks,
): Promise<{ state: RunState; standing: RunStanding }> {
  const standing = await new RunFollower(reader, hooks).untilOver();
  const state = await reader.state();
  if (hooks.signal?.aborted) return { state, standing };
  // No worker can write the `out` folder of a machine that has no daemon.
  const isOwnOut =
    reader.manifest.settings.out !== undefined &&
    reader.placement !== undefined &&
    runs.connection.site.isOriginOf(reader.placement);
  if (isOwnOut && reader instanceof SharedReader && (await reader.claimPublishing())) {
    const { publishRun } = await import("@dhelix-e2e/reports");
    const { builtInPlugins } = await import("@dhelix-e2e/daemon/plugins");
    // Code from a Redis runs only on its workers.
    const { id } = state.manifest;
    await publishRun(state, runs.store.has(id) ? runs.store.inputs(id) : undefined, builtInPlugins);
  }
  return { state, standing };
}
