import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { lockHolder, messageOf, shipped } from "@dhelix-e2e/base";
import { RUN_FORMAT_VERSION } from "@dhelix-e2e/core";
import { RunFolder } from "@dhelix-e2e/core/run";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import { lastLines, OutputTail, ProcessSet } from "@dhelix-e2e/sandbox";
import { machineQueue } from "../queue/contract.ts";
import { OpenNight } from "../queue/nights.ts";
import { RunRecords } from "../queue/records.ts";
import { ScheduleFiles } from "../queue/schedule-files.ts";
import type { DaemonContext } from "./context.ts";

/** For each half of a night, how many processes may die on it. */
const MAX_TRIES = 4;

export const SCHEDULE_JOB = "schedule";

/** Makes BullMQ's job schedulers match the schedule files. One that is unchanged keeps a firing that is overdue. */
export async function syncSchedules({ site, jobs }: DaemonContext): Promise<void> {
  const queue = jobs.queue(machineQueue(site.machine));
  const schedules = new ScheduleFiles(site.files).list();
  const wanted = new Map(schedules.map((one) => [`schedule-${one.name}`, one]));
  for (const { key, pattern, tz } of await queue.getJobSchedulers()) {
    const schedule = wanted.get(key);
    if (!schedule) await queue.removeJobScheduler(key);
    else if (schedule.cron === pattern && schedule.timezone === tz) wanted.delete(key);
  }
  for (const [key, { name, cron, timezone }] of wanted) {
    const opts = { removeOnComplete: true, removeOnFail: true };
    const job = { name: SCHEDULE_JOB, data: { name }, opts };
    await queue.upsertJobScheduler(key, { pattern: cron, tz: timezone }, job);
  }
}

/** Opens a night, unless the one before is still open. The user hears of that once. */
export async function fireSchedule(context: DaemonContext, name: string): Promise<void> {
  const { site, redis, log } = context;
  const files = new ScheduleFiles(site.files);
  const schedule = files.find(name);
  if (!schedule) return;
  const runId = schedule.last?.runId;
  // A run that an earlier release queued belongs to no open night.
  const head = runId === undefined ? undefined : await new RunRecords(redis, runId).head();
  const blocker = OpenNight.all(site.files).find(
    ({ firing }) => firing.schedule.name === name && firing.blockedSince === undefined,
  );
  const at = new Date().toISOString();
  const firing = { formatVersion: RUN_FORMAT_VERSION, at, schedule };
  if (!blocker && (head?.finished ?? true)) {
    OpenNight.create(site.files, firing);
    log.info({ schedule: name }, "schedule fired");
    return;
  }
  const problem = "Skipped, because the run before had not finished.";
  log.warn({ schedule: name, run: runId }, problem);
  files.note(name, { at, runId: blocker ? blocker.read("run") : runId, problem });
  if (schedule.notify !== undefined && blocker?.claim("warned")) {
    OpenNight.create(site.files, { ...firing, blockedSince: blocker.firing.at });
  }
}

/** Moves open nights on. Their work is done by a command, so that a plan's set-up and its mistakes stay outside the daemon. */
export class NightKeeper {
  private readonly busy = new Set<string>();

  constructor(private readonly context: DaemonContext) {}

  async look(): Promise<void> {
    const { site, log } = this.context;
    for (const night of OpenNight.all(site.files)) {
      if (this.busy.has(night.dir) || lockHolder(night.dir) || this.isRunning(night)) continue;
      this.busy.add(night.dir);
      void (night.hasBegun ? this.close(night) : this.begin(night))
        .catch((error: unknown) => log.error({ night: night.dir }, messageOf(error)))
        .finally(() => this.busy.delete(night.dir));
    }
  }

  private isRunning(night: OpenNight): boolean {
    const { store } = this.context;
    const runId = night.read("run");
    return runId !== undefined && store.has(runId) && !new RunFolder(store, runId).has("finished");
  }

  private countTry(night: OpenNight, note: "begin-tries" | "close-tries"): number {
    const tries = Number(night.read(note) ?? 0) + 1;
    night.write(note, `${tries}`);
    return tries;
  }

  private argumentsFor({ dir }: OpenNight, half: "begin" | "close"): string[] {
    return [shipped("bin", "dhelix-e2e.mjs"), "schedule", "tend", half, dir];
  }

  /** It ends with the daemon, builds and all, and the next daemon begins it again. */
  private async begin(night: OpenNight): Promise<void> {
    const tries = this.countTry(night, "begin-tries");
    const child = new ProcessSet().spawn({
      command: [process.execPath, ...this.argumentsFor(night, "begin")],
      cwd: night.firing.schedule.cwd,
      env: this.context.site.environment as Record<string, string>,
      watchdog: true,
    });
    const output = new OutputTail().follow(child.stderr);
    const { description } = await child.exited;
    if (!existsSync(night.dir) || night.hasBegun || tries < MAX_TRIES) return;
    const said = new SecretMasker().text(lastLines(output.text));
    night.write("problem", `The command that queues the run ${description}. ${said}`.trim());
  }

  /** It outlives the daemon, so that a stop or a kill does not cut the user's command short. */
  private async close(night: OpenNight): Promise<void> {
    const { site } = this.context;
    const tries = this.countTry(night, "close-tries");
    if (tries > MAX_TRIES) {
      night.remove();
      throw new Error("The night could not be closed, and was given up.");
    }
    // The last try reads no report, in case one is what kills it.
    if (tries === MAX_TRIES) night.write("problem", "The night's reports could not be made.");
    const child = spawn(process.execPath, this.argumentsFor(night, "close"), {
      cwd: site.home,
      env: site.environment,
      detached: true,
      stdio: "ignore",
    });
    await once(child, "exit");
  }
}
