import { InputError, messageOf, until } from "@dhelix-e2e/base";
import {
  amendManifest,
  isResult,
  type ResumeChanges,
  RUN_FORMAT_VERSION,
  type RunManifest,
  type Secrets,
} from "@dhelix-e2e/core";
import { CANCELLED, type PlannedRun, RunFolder, type RunStore } from "@dhelix-e2e/core/run";
import { findDaemon, tellDaemon } from "../control/client.ts";
import { ensureDaemon } from "../control/lifecycle.ts";
import { type DaemonStatus, ownVersion } from "../control/protocol.ts";
import { findSecrets, fingerprintsOf, lackOf } from "../machine/keys.ts";
import type { Site } from "../machine/site.ts";
import type { Connection } from "../redis/connection.ts";
import { snapshotAgent } from "./agent-snapshot.ts";
import {
  ANY_MACHINE_QUEUE,
  DEFAULT_QUEUE,
  machineQueue,
  type Placement,
  type Priority,
  type RunHead,
} from "./contract.ts";
import { Jobs } from "./jobs.ts";
import { placementOf, storeQueuedRun } from "./placement.ts";
import { RunRecords } from "./records.ts";
import { restoreAccounts } from "./requeue.ts";
import { listWorkers } from "./roster.ts";

/** How long a worker has to end a cancelled session itself, with all its evidence. */
const CANCEL_GRACE_MS = 3500;
const WIND_UP_MS = 60_000;

/** What commands do to the queue. */
export class QueueClient {
  private readonly site: Site;
  private readonly store: RunStore;

  constructor(
    private readonly connection: Connection,
    private readonly warn: (message: string) => void,
    private readonly mayStartDaemon = true,
  ) {
    this.site = connection.site;
    this.store = this.site.store;
  }

  async enqueue(run: PlannedRun, queue: string, priority: Priority): Promise<void> {
    const { manifest, secrets } = run;
    const daemon = await this.localDaemon(queue);
    // Another build would confine and grade the run by its own rules.
    if (daemon && daemon.version !== ownVersion()) {
      throw new InputError(
        `The daemon still runs another build, ${daemon.version}.`,
        "Run `dhelix-e2e daemon stop`, and enqueue again. Its sessions go on under this build.",
      );
    }
    if (this.site.shared && manifest.sessions.some(({ recordTo }) => recordTo)) {
      this.warn(
        "A session that another machine's worker runs leaves its cassette in its evidence folder there.",
      );
    }
    const placement: Placement = {
      formatVersion: RUN_FORMAT_VERSION,
      queue,
      priority,
      origin: this.site.machine,
      redis: this.site.shared?.label,
      secretNames: Object.keys(secrets),
      snapshots:
        !this.site.shared || daemon?.queues.includes(queue) ? this.snapshotAgents(run) : [],
    };
    storeQueuedRun(this.store, run, placement);
    try {
      await this.connection.use(async (redis) => {
        const records = new RunRecords(redis, manifest.id);
        await records.create(run, placement);
        await this.handOver(records, secrets, daemon);
        const sessionIds = manifest.sessions.map(({ id }) => id);
        const finishQueue = this.finishQueue(daemon);
        await new Jobs(redis).add(manifest, sessionIds, { placement, batch: 1, finishQueue });
      });
    } catch (error) {
      await this.store.remove(manifest.id);
      throw error;
    }
  }

  cancel(runId: string): Promise<void> {
    return this.connection.use(async (redis) => {
      const records = new RunRecords(redis, runId);
      const jobs = new Jobs(redis);
      await this.settle(records, jobs);
      const head = await records.head();
      // An `enqueue` that was killed half-way leaves a run with no job to finish it.
      if (!this.site.shared && !(head && (await jobs.isQueued(runId, head)))) {
        this.folderOf(runId)?.closeAsCancelled();
      }
    });
  }

  /** Hands over this shell's keys, and queues again whatever has no result. Returns how many sessions that is. */
  async resume(
    runId: string,
    placement: Placement,
    { baseUrl, ...changes }: ResumeChanges & { baseUrl?: string },
  ): Promise<number> {
    await this.connection.check();
    const run = this.site.shared
      ? await this.connection.use((redis) => new RunRecords(redis, runId).frozen())
      : { manifest: this.store.manifest(runId), inputs: this.store.inputs(runId) };
    const { secrets, missing } = findSecrets(run, placement.secretNames, baseUrl);
    const isHeld = (await findDaemon(this.site.files))?.status?.keysOf.includes(runId);
    if (missing.length > 0 && !isHeld && !this.site.shared) throw lackOf(runId, missing);
    const daemon = await this.localDaemon(placement.queue);
    return this.connection.use(async (redis) => {
      const records = new RunRecords(redis, runId);
      // The disk is enough to go on from, should the private Redis have lost its data.
      if (!(await records.head())) await records.create(run, placement);
      const isOrigin = this.site.isOriginOf(placement);
      const jobs = new Jobs(redis);
      const finishQueue = this.finishQueue(isOrigin ? daemon : undefined);
      const before = await records.manifest();
      const manifest = amendManifest(before, changes);
      const stopped = await this.windUp(records, jobs, finishQueue);
      // Only now, since the daemon forgets a run's keys when a batch ends.
      if (missing.length === 0 && isOrigin) await this.handOver(records, secrets, daemon);
      if (!stopped && (manifest !== before || changes.errored)) {
        throw new InputError(
          `Run ${runId} is still under way.`,
          `Wait for its end, or stop it with \`dhelix-e2e cancel ${runId}\`.`,
        );
      }
      if (manifest !== before) await this.saveAmended(records, manifest);
      const folder = this.folderOf(runId);
      if (folder) await restoreAccounts(this.store, records);
      const recordOf = await records.sessions();
      const hasResult = (id: string): boolean =>
        isResult(recordOf(id).verdict, changes) ||
        (!this.site.shared && folder?.hasResult(id, changes) === true);
      const sessionIds = manifest.sessions.map(({ id }) => id).filter((id) => !hasResult(id));
      if (!stopped || sessionIds.length === 0) return sessionIds.length;
      await folder?.reopen(sessionIds);
      await Promise.all(sessionIds.map((id) => records.change("reopen", id)));
      await jobs.add(manifest, sessionIds, { placement, batch: stopped.batch + 1, finishQueue });
      return sessionIds.length;
    });
  }

  private async saveAmended(records: RunRecords, manifest: RunManifest): Promise<void> {
    await records.replaceManifest(manifest);
    if (!this.folderOf(manifest.id)) return;
    // Each machine has a work folder of its own.
    const { workdir } = this.store.manifest(manifest.id).settings;
    this.store.saveManifest({ ...manifest, settings: { ...manifest.settings, workdir } });
  }

  private folderOf(runId: string): RunFolder | undefined {
    return placementOf(this.store, runId) && new RunFolder(this.store, runId);
  }

  /** Sees a stopped run's last batch to its end, and returns its head. Undefined for a run that is under way. */
  private async windUp(
    records: RunRecords,
    jobs: Jobs,
    finishQueue: string,
  ): Promise<RunHead | undefined> {
    const { runId } = records;
    const head = await records.head();
    if (!head) return undefined;
    const wasStopped = head.stop !== undefined || this.folderOf(runId)?.has("cancel");
    if (!wasStopped && (await jobs.isQueued(runId, head))) return undefined;
    await this.settle(records, jobs);
    // The local daemon must be through with the run's folder before that is reopened.
    const isFinishedHere = ![finishQueue, head.finishQueue].includes(ANY_MACHINE_QUEUE);
    if (isFinishedHere) {
      await until(WIND_UP_MS, async () => !(await jobs.isQueued(runId, head)), 100);
    }
    return head;
  }

  /** Stops a run, and returns when every session has a verdict. */
  private async settle(records: RunRecords, jobs: Jobs): Promise<void> {
    if (!(await records.head())) return;
    const { sessions } = await records.manifest();
    await jobs.stop(records, CANCELLED.message);
    const isSettled = async (): Promise<boolean> => {
      const recordOf = await records.sessions().catch(() => undefined);
      return !(await records.head()) || sessions.every(({ id }) => recordOf?.(id).verdict);
    };
    if (!(await until(CANCEL_GRACE_MS, isSettled, 100))) {
      await jobs.stop(records, CANCELLED.message, true);
    }
  }

  /** A shared Redis gets a daemon here only if nobody serves its default queue. */
  private async localDaemon(queue: string): Promise<DaemonStatus | undefined> {
    const workers = this.site.shared ? await this.connection.use(listWorkers) : [];
    const isServed = workers.some(({ queues }) => queues.includes(queue));
    const isWanted =
      !this.site.shared ||
      (queue === DEFAULT_QUEUE && !isServed) ||
      (await findDaemon(this.site.files));
    const daemon = isWanted ? await this.reachDaemon() : undefined;
    if (!isServed && !daemon?.queues.includes(queue)) {
      this.warn(
        `No worker serves the queue "${queue}" yet. Start one with \`dhelix-e2e daemon start --queue ${queue}\`.`,
      );
    }
    return daemon;
  }

  private async reachDaemon(): Promise<DaemonStatus | undefined> {
    if (this.mayStartDaemon) return ensureDaemon(this.site);
    if (await findDaemon(this.site.files)) return tellDaemon(this.site.files, { op: "status" });
    if (this.site.shared) return undefined;
    throw new InputError(
      "No daemon is running.",
      "Run `dhelix-e2e daemon start`, or leave out --no-start.",
    );
  }

  private finishQueue(daemon: DaemonStatus | undefined): string {
    return daemon ? machineQueue(this.site.machine) : ANY_MACHINE_QUEUE;
  }

  private async handOver(
    records: RunRecords,
    secrets: Secrets,
    daemon: DaemonStatus | undefined,
  ): Promise<void> {
    if (Object.keys(secrets).length === 0) return;
    await records.setFingerprints(fingerprintsOf(records.runId, secrets));
    if (daemon) await tellDaemon(this.site.files, { op: "keys", runId: records.runId, secrets });
  }

  private snapshotAgents({ inputs, manifest }: PlannedRun): string[] {
    return Object.entries(inputs.agents).flatMap(([key, agent]) => {
      try {
        const copy = snapshotAgent(agent, this.site.home, manifest.settings.hidden);
        inputs.agents[key] = copy?.agent ?? agent;
        return copy?.folder ?? [];
      } catch (error) {
        this.warn(
          `${agent.readable[0]} was not copied (${messageOf(error)}), so leave it as it is until the run ends.`,
        );
        return [];
      }
    });
  }
}
