import { once } from "node:events";
import { copyFileSync, statSync, truncateSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { InputError, lockHolder, messageOf, takeLock, within } from "@dhelix-e2e/base";
import { RunFolder } from "@dhelix-e2e/core/run";
import { type Job, Worker } from "bullmq";
import pino, { type Logger } from "pino";
import { removeOtherCopies } from "../control/own-copy.ts";
import {
  type ControlRequest,
  type DaemonStatus,
  ownVersion,
  type WorkerInfo,
} from "../control/protocol.ts";
import { serveControl } from "../control/server.ts";
import { fingerprintsOf } from "../machine/keys.ts";
import { releaseReserveIfFull, renewReserve } from "../machine/reserve.ts";
import type { Site } from "../machine/site.ts";
import { ANY_MACHINE_QUEUE, machineQueue } from "../queue/contract.ts";
import { Jobs } from "../queue/jobs.ts";
import { readablePlacements } from "../queue/placement.ts";
import { prune } from "../queue/prune.ts";
import { RunRecords } from "../queue/records.ts";
import { requeueLostRuns } from "../queue/requeue.ts";
import { announceWorker, withdrawWorker } from "../queue/roster.ts";
import { connectForever, connectOnce } from "../redis/connect.ts";
import { PrivateRedis } from "../redis/private-server.ts";
import type { DaemonContext } from "./context.ts";
import { finishRun } from "./finish.ts";
import { fireSchedule, NightKeeper, SCHEDULE_JOB, syncSchedules } from "./schedules.ts";
import { SessionWorkers, workerOptions } from "./session-workers.ts";

/**
 * On a machine with much memory, Node 24 lets garbage grow to ten times the 25 MiB that a daemon keeps alive.
 * These are set here, not at launch, so that they also hold under a service manager.
 */
function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=50");
}

const MAX_LOG_BYTES = 16 * 1024 * 1024;
const MAX_UNWRITTEN_BYTES = 1024 * 1024;

/** JSON lines on stderr. A full disk costs log lines, not the daemon. */
function createLog(): Logger {
  const destination = pino.destination({ fd: 2, sync: true, maxLength: MAX_UNWRITTEN_BYTES });
  destination.on("error", () => undefined);
  const wanted = process.env.DHELIX_E2E_LOG_LEVEL ?? "";
  const level = Object.hasOwn(pino.levels.values, wanted) ? wanted : "info";
  const timestamp = pino.stdTimeFunctions.isoTime;
  return pino({ level, base: { pid: process.pid }, timestamp }, destination);
}

/** The daemon has the file open for appending, so it is copied and emptied, not renamed. */
function rotateLog(path: string): void {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) < MAX_LOG_BYTES) return;
  copyFileSync(path, `${path}.1`);
  truncateSync(path);
}

interface DaemonOptions {
  queues: string[];
  concurrency?: number;
  lockMs: number;
  /** Finished runs older than this are pruned. */
  retainMs?: number;
}

const SUPERVISE_MS = 500;
const TIDY_MS = 10 * 60_000;
const HAND_BACK_MS = 8000;

/** The queues in which this machine's runs wait to be finished, whatever its name was when they were enqueued. */
function choreQueues({ site, store }: DaemonContext): string[] {
  if (site.shared) return [...site.names.map(machineQueue), ANY_MACHINE_QUEUE];
  const origins = readablePlacements(store)
    .filter(({ redis, runId }) => !redis && !new RunFolder(store, runId).has("finished"))
    .map(({ origin }) => origin);
  return [...new Set([site.machine, ...origins])].map(machineQueue);
}

class Daemon {
  private state: DaemonStatus["state"] = "starting";
  private readonly startedAt = new Date().toISOString();
  private readonly version = ownVersion();
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly sessions: SessionWorkers;
  private readonly chores: Worker[];

  constructor(
    private readonly context: DaemonContext,
    private readonly options: DaemonOptions,
  ) {
    const { log } = context;
    this.sessions = new SessionWorkers(context, options.queues, options.concurrency);
    this.chores = choreQueues(context).map((name) =>
      new Worker(name, (job) => this.doChore(job), { ...workerOptions(context), concurrency: 4 })
        .on("error", (error) => log.debug(messageOf(error)))
        .on("failed", (job, error) => log.error({ job: job?.id }, messageOf(error))),
    );
  }

  async start(privateRedis: PrivateRedis | undefined): Promise<void> {
    const { redis, log, lockMs } = this.context;
    this.every(SUPERVISE_MS, async () => renewReserve(this.context.site.home));
    if (privateRedis) {
      await this.restoreRuns().catch((error: unknown) => log.error(messageOf(error)));
      this.every(SUPERVISE_MS, async () => {
        const started = await privateRedis.ensure();
        if (!started) return;
        log.warn(started, "restarted the private Redis");
        if (started.damagedCopy === undefined) return;
        await this.restoreRuns();
        await syncSchedules(this.context);
      });
    } else {
      await this.every(lockMs / 4, () => announceWorker(redis, this.info(), lockMs));
    }
    await syncSchedules(this.context).catch((error: unknown) => log.error(messageOf(error)));
    this.every(Math.min(TIDY_MS, this.options.retainMs ?? TIDY_MS), () => this.tidy());
    this.state = "ready";
    const nights = new NightKeeper(this.context);
    this.every(SUPERVISE_MS, () => nights.look());
  }

  async handle(request: ControlRequest): Promise<DaemonStatus> {
    const { site, redis, keys } = this.context;
    if (request.op === "keys") keys.set(request.runId, request.secrets);
    if (request.op === "schedules") await syncSchedules(this.context);
    if (request.op === "fire") await fireSchedule(this.context, request.name);
    return {
      ...this.info(),
      state: this.state,
      startedAt: this.startedAt,
      redis: site.redis.label,
      redisConnected: redis.status === "ready",
      memoryBytes: process.memoryUsage.rss(),
      waiting: this.sessions.waiting(),
      keysOf: [...keys.keys()],
      variables: Object.keys(process.env),
    };
  }

  async stop(): Promise<void> {
    const { redis, site, log } = this.context;
    this.state = "stopping";
    for (const timer of this.timers) clearInterval(timer);
    const closing = [this.sessions, ...this.chores].map((part) => part.close());
    const handedBack = Promise.all([...closing, withdrawWorker(redis, site.machine)]);
    await within(HAND_BACK_MS, handedBack).catch(() =>
      log.warn("not everything was handed back; it returns to the queue when its lock runs out"),
    );
  }

  private info(): WorkerInfo {
    const { queues, concurrency = null } = this.options;
    const name = this.context.site.machine;
    const sessions = this.sessions.sessions();
    return { name, pid: process.pid, version: this.version, queues, concurrency, sessions };
  }

  private async restoreRuns(): Promise<void> {
    const { site, redis, keys, log } = this.context;
    for (const runId of await requeueLostRuns(this.context, machineQueue(site.machine))) {
      const secrets = keys.get(runId);
      if (secrets)
        await new RunRecords(redis, runId).setFingerprints(fingerprintsOf(runId, secrets));
      log.warn({ run: runId }, "queued again from the disk");
    }
  }

  private async doChore(job: Job): Promise<void> {
    if (job.name !== SCHEDULE_JOB) return finishRun(this.context, job.data);
    // Under a former name, a schedule would fire a second time.
    if (job.queueName !== machineQueue(this.context.site.machine)) return;
    // A firing that a crash cut short may already have opened its night.
    if (job.attemptsStarted === 1) await fireSchedule(this.context, job.data.name);
  }

  private async tidy(): Promise<void> {
    const { site, redis, keys, log } = this.context;
    rotateLog(site.files.log);
    for (const runId of keys.keys()) {
      if ((await new RunRecords(redis, runId).head())?.finished ?? true) keys.delete(runId);
    }
    const olderThanMs = this.options.retainMs ?? Number.POSITIVE_INFINITY;
    const { runs } = await prune(site, redis, { olderThanMs });
    if (runs.length > 0) log.info({ runs }, "pruned");
  }

  /** Does a task now and then again and again, never two at once. */
  private every(ms: number, task: () => Promise<void>): Promise<void> {
    let isBusy = false;
    const tick = async (): Promise<void> => {
      if (isBusy) return;
      isBusy = true;
      await task().catch((error: unknown) => this.context.log.error(messageOf(error)));
      isBusy = false;
    };
    this.timers.push(setInterval(tick, ms));
    return tick();
  }
}

function logOutages({ redis, log }: DaemonContext): void {
  let isAway = false;
  redis.on("error", (error) => {
    if (!isAway) log.warn(`Redis is away: ${messageOf(error)}`);
    isAway = true;
  });
  redis.on("ready", () => {
    if (isAway) log.info("Redis is back");
    isAway = false;
  });
}

/** Serves the queue until `signal` aborts. Connections may be left open, so the caller must end the process. */
export async function runDaemon(
  site: Site,
  options: DaemonOptions,
  signal: AbortSignal,
): Promise<void> {
  keepHeapSmall();
  const { files, store } = site;
  if (site.shared) (await connectOnce(site.shared)).disconnect();
  releaseReserveIfFull(site.home);
  files.create();
  if (!takeLock(files.dir)) {
    throw new InputError(
      `A daemon already runs here, as process ${lockHolder(files.dir)?.pid}.`,
      "Stop it with `dhelix-e2e daemon stop`. A second worker needs its own DHELIX_E2E_HOME.",
    );
  }
  removeOtherCopies(files);
  const privateRedis = site.shared ? undefined : new PrivateRedis(files);
  const log = createLog();
  const started = await privateRedis?.ensure();
  if (started?.damagedCopy) log.warn(started, "the private Redis's log was damaged");
  await privateRedis?.requireNotFrozen();

  const redis = connectForever(site.redis);
  const jobs = new Jobs(redis);
  const context = { site, store, redis, log, jobs, keys: new Map(), lockMs: options.lockMs };
  logOutages(context);
  // One session's stray promise must not cost every other session its worker.
  process.on("unhandledRejection", (error) => log.error(`unhandled: ${messageOf(error)}`));
  const daemon = new Daemon(context, options);
  const control = await serveControl(files.socket("control"), (request) => daemon.handle(request));
  const stopAsked = signal.aborted ? Promise.resolve() : once(signal, "abort");
  await Promise.race([daemon.start(privateRedis), stopAsked]);
  log.info({ worker: site.machine, redis: site.redis.label, ...options }, "daemon started");

  await stopAsked;
  await daemon.stop();
  await privateRedis?.stop();
  control.close();
  log.info("daemon stopped");
}
