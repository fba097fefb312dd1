import { resolve } from "node:path";
import { shipped } from "@dhelix-e2e/base";
import type { FrozenRun } from "@dhelix-e2e/core";
import type { DecisionWatch } from "@dhelix-e2e/reports";
import type { RunHead } from "../queue/contract.ts";
import { placementOf, storeQueuedRun } from "../queue/placement.ts";
import type { RunRecords } from "../queue/records.ts";
import type { DaemonContext } from "./context.ts";
import { watchDecision } from "./decision.ts";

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

  private readonly decisions = new WeakMap<FrozenRun, { batch: number; watch: DecisionWatch }>();

  constructor(private readonly context: DaemonContext) {}

  /** Whether the run's comparison needs no more sessions. */
  async isDecided(records: RunRecords, head: RunHead): Promise<boolean> {
    const run = await this.load(records, head);
    const known = this.decisions.get(run);
    const watch =
      known?.batch === head.batch
        ? known.watch
        : watchDecision(this.context, records, run.manifest);
    this.decisions.set(run, { batch: head.batch, watch });
    return watch.isDecided();
  }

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
