import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { asObject, asString, messageOf, shipped } from "@dhelix-e2e/base";
import { machineQueue } from "../queue/contract.ts";
import { RunRecords } from "../queue/records.ts";
import { type Schedule, ScheduleFiles } from "../queue/schedule-files.ts";
import type { DaemonContext } from "./context.ts";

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

/** Runs the command that a user would, so that a plan's set-up and its mistakes stay outside the daemon. */
async function enqueuePlan({ site }: DaemonContext, schedule: Schedule): Promise<string> {
  const { plan, cwd, queue, priority } = schedule;
  const flags = ["--plan", plan, "--queue", queue, "--priority", priority, "--no-start"];
  const args = [shipped("bin", "dhelix-e2e.mjs"), "enqueue", ...flags];
  const options = { cwd, env: site.environment };
  const { stdout } = await promisify(execFile)(process.execPath, args, options);
  return stdout.trim();
}

type Outcome = { runId?: string; problem?: string };

async function outcomeOf(context: DaemonContext, schedule: Schedule): Promise<Outcome> {
  const before = schedule.last?.runId;
  const head =
    before === undefined ? undefined : await new RunRecords(context.redis, before).head();
  if (head && !head.finished) {
    return { runId: before, problem: "Skipped, because the run before had not finished." };
  }
  return enqueuePlan(context, schedule).then(
    (runId) => ({ runId }),
    (error: unknown) => ({ problem: asString(asObject(error).stderr).trim() || messageOf(error) }),
  );
}

export async function fireSchedule(context: DaemonContext, name: string): Promise<void> {
  const files = new ScheduleFiles(context.site.files);
  const schedule = files.find(name);
  if (!schedule) return;
  const last = { at: new Date().toISOString(), ...(await outcomeOf(context, schedule)) };
  const level = last.problem ? "warn" : "info";
  context.log[level]({ schedule: name, run: last.runId }, last.problem ?? "schedule fired");
  const current = files.find(name);
  if (current) files.save({ ...current, last });
}
