import { spentBy } from "@dhelix-e2e/core";
import { RunFolder, type RunStore } from "@dhelix-e2e/core/run";
import type { Redis } from "ioredis";
import type { Jobs } from "./jobs.ts";
import { readablePlacements } from "./placement.ts";
import { RunRecords } from "./records.ts";

/** A run that had no budget kept no accounts, and the private Redis forgets those of a run that has finished. */
export async function restoreAccounts(store: RunStore, records: RunRecords): Promise<void> {
  const { manifest, summaries } = store.state(records.runId);
  for (const [at, plan] of manifest.sessions.entries()) {
    const summary = summaries[at];
    if (!summary || (await records.spend(plan.id)).session.tokens > 0) continue;
    const { tokens, costUsd } = spentBy(plan, summary);
    if (tokens > 0) await records.change("charge", plan.id, 0, 1, tokens, costUsd.toFixed(12));
  }
}

/** Queues again, from the disk, the unfinished runs that the private Redis has lost. Returns their ids. */
export async function requeueLostRuns(
  { store, redis, jobs }: { store: RunStore; redis: Redis; jobs: Jobs },
  finishQueue: string,
): Promise<string[]> {
  const lost: string[] = [];
  for (const { runId, ...placement } of readablePlacements(store)) {
    const folder = new RunFolder(store, runId);
    if (placement.redis !== undefined || folder.has("finished")) continue;
    const records = new RunRecords(redis, runId);
    const head = await records.head();
    if (head && (await jobs.isQueued(runId, head))) continue;
    const manifest = store.manifest(runId);
    await records.create({ manifest, inputs: store.inputs(runId) }, placement);
    await restoreAccounts(store, records);
    const sessionIds = manifest.sessions.map(({ id }) => id).filter((id) => !folder.hasResult(id));
    await Promise.all(sessionIds.map((id) => records.change("reopen", id)));
    const batch = (head?.batch ?? 0) + 1;
    await jobs.add(manifest, sessionIds, { placement, batch, finishQueue });
    lost.push(runId);
  }
  return lost;
}
