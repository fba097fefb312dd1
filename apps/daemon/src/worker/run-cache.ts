import { resolve } from "node:path";
import { shipped } from "@dhelix-e2e/base";
import type { FrozenRun } from "@dhelix-e2e/core";
import type { RunHead } from "../queue/contract.ts";
import { placementOf, storeQueuedRun } from "../queue/placement.ts";
import type { RunRecords } from "../queue/records.ts";
import type { DaemonContext } from "./context.ts";

const MAX_RUNS = 4;

const ownWorkdir = (): string | undefined =>
  process.env.E2E_WORKDIR ? resolve(process.env.E2E_WORKDIR) : undefined;

/** What no agent on this worker may see, whoever enqueued the run. */
export function ownHiddenPaths(home: string): string[] {
  return [home, shipped("suites"), shipped("recordings"), ownWorkdir() ?? home];
}

/** Keeps the few runs in hand, so that a large manifest is not fetched for each of its sessions. */
export class RunCache {
  private readonly runs = new Map<string, FrozenRun>();

  constructor(private readonly context: DaemonContext) {}

  /** Also gives the run a folder on this machine. */
  async load(records: RunRecords, { placement, revision }: RunHead): Promise<FrozenRun> {
    const { store, site } = this.context;
    const known = this.runs.get(records.runId);
    const isCurrent = known && (known.manifest.revision ?? 0) >= revision;
    const run = isCurrent ? known : await records.frozen();
    this.runs.delete(records.runId);
    this.runs.set(records.runId, run);
    for (const oldest of [...this.runs.keys()].slice(0, -MAX_RUNS)) this.runs.delete(oldest);
    if (!placementOf(store, records.runId)) {
      const settings = { ...run.manifest.settings, workdir: ownWorkdir() };
      const here = { ...run, manifest: { ...run.manifest, settings } };
      storeQueuedRun(store, here, { ...placement, redis: site.shared?.label });
    }
    return run;
  }
}
