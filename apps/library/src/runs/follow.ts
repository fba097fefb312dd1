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

/** A function that passes on what is new in a run each time that it is called. */
function followerOf(reader: RunReader, hooks: FollowHooks): () => Promise<RunStanding> {
  const cursors = new Map<string, Cursor | undefined>();
  const shownToEnd = new Map<string, string>();
  let told = new Set<string>();
  return async () => {
    const standing = await reader.standing();
    for (const [at, plan] of reader.manifest.sessions.entries()) {
      const status = standing.sessions[at]?.status;
      if (status === "waiting" || shownToEnd.get(plan.id) === status) continue;
      const { events, cursor } = await reader.read(plan.id, cursors.get(plan.id));
      cursors.set(plan.id, cursor);
      for (const event of events) {
        hooks.onEvent(plan, event);
        if (event.type === "session_end") shownToEnd.set(plan.id, event.verdict);
      }
    }
    const reasons = new Set(standing.sessions.flatMap(({ reason }) => reason ?? []));
    for (const reason of reasons) if (!told.has(reason)) hooks.onWait(`Waiting: ${reason}`);
    told = reasons;
    return standing;
  };
}

async function untilOver(reader: RunReader, hooks: FollowHooks): Promise<RunStanding> {
  const catchUp = followerOf(reader, hooks);
  let standing = await catchUp();
  let awaySince: number | undefined;
  const waitsFor = (absent: string): boolean => {
    if (!awaySince) hooks.onWait(`${absent} is away; waiting ${RESTART_MS / 1000}s for it.`);
    awaySince ??= Date.now();
    return Date.now() - awaySince < RESTART_MS;
  };
  while (standing.phase === "active" && !hooks.signal?.aborted) {
    await delay(POLL_MS);
    try {
      const next = await catchUp();
      if (next.phase === "interrupted" && reader.placement && waitsFor("The daemon")) continue;
      standing = next;
      awaySince = undefined;
    } catch (error) {
      if (!(error instanceof RedisUnusable && waitsFor("Redis"))) throw error;
    }
  }
  return standing;
}

/** Passes on a run's events from its start, until nothing works on it any more. */
export async function followRun(
  runs: RunDirectory,
  reader: RunReader,
  hooks: FollowHooks,
): Promise<{ state: RunState; standing: RunStanding }> {
  const standing = await untilOver(reader, hooks);
  const state = await reader.state();
  if (hooks.signal?.aborted || !(reader instanceof SharedReader)) return { state, standing };
  // No worker can write the `out` folder of a machine that has no daemon.
  const hasOut = reader.manifest.settings.out !== undefined;
  if (hasOut && runs.site.isOriginOf(reader.placement) && (await reader.claimPublishing())) {
    const { publishRun } = await import("@dhelix-e2e/reports");
    const { builtInPlugins } = await import("@dhelix-e2e/daemon/plugins");
    // Code from a Redis runs only on its workers.
    const { id } = state.manifest;
    await publishRun(state, runs.store.has(id) ? runs.store.inputs(id) : undefined, builtInPlugins);
  }
  return { state, standing };
}
