import { existsSync } from "node:fs";
import { join } from "node:path";
import { orNothing, writeAtomically } from "@dhelix-e2e/base";
import type { FrozenRun } from "@dhelix-e2e/core";
import { type RunStore, readRunFile } from "@dhelix-e2e/core/run";
import type { Placement } from "./contract.ts";

const pathOf = (store: RunStore, runId: string): string => join(store.runDir(runId), "queue.json");

/** Undefined for a run that was never queued. */
export function placementOf(store: RunStore, runId: string): Placement | undefined {
  const path = pathOf(store, runId);
  return existsSync(path) ? readRunFile<Placement>(path) : undefined;
}

export function storeQueuedRun(store: RunStore, run: FrozenRun, placement: Placement): void {
  store.create(run);
  writeAtomically(pathOf(store, run.manifest.id), JSON.stringify(placement), { durable: true });
}

/** Those of all stored runs. One run's damaged file must not stop the work on the others. */
export function readablePlacements(store: RunStore): (Placement & { runId: string })[] {
  return store.ids().flatMap((runId) => {
    const placement = orNothing(() => placementOf(store, runId));
    return placement ? [{ ...placement, runId }] : [];
  });
}
