import { parse, resolve } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import { unknownName } from "@dhelix-e2e/base/input";
import { RUN_FORMAT_VERSION } from "@dhelix-e2e/core";
import { findDaemon, tellDaemon } from "@dhelix-e2e/daemon/control/client";
import { nextFiring } from "@dhelix-e2e/daemon/machine/cron";
import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import { type Schedule, ScheduleFiles } from "@dhelix-e2e/daemon/queue/schedule-files";
import { Connection } from "@dhelix-e2e/daemon/redis/connection";
import { siteOf, type WhereOptions } from "@dhelix-e2e/library/runs/open";
import { formatTable, print, printJson, say, warn } from "../output/print.ts";

type AddOptions = WhereOptions &
  Pick<Schedule, "plan" | "cron" | "queue" | "priority"> & { timezone?: string };

export async function add(givenName: string | undefined, options: AddOptions): Promise<void> {
  const { plan, cron, queue, priority } = options;
  const timezone = options.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const name = givenName ?? parse(plan).name.replace(/[^\w.-]/g, "-");
  const next = nextFiring(cron, timezone);
  const site = siteOf(options);
  await Connection.check(site);
  const runsElsewhere = site.shared !== undefined && queue !== DEFAULT_QUEUE;
  const { planRequest } = await import("@dhelix-e2e/library/runs/plan");
  const { secrets } = await planRequest({ planFile: plan, dryRun: true, runsElsewhere }, { warn });

  const { ensureDaemon } = await import("@dhelix-e2e/daemon/control/lifecycle");
  const { variables } = await ensureDaemon(site);
  const where = { plan: resolve(plan), cwd: process.cwd(), queue, priority };
  const schedule = { formatVersion: RUN_FORMAT_VERSION, name, cron, timezone, ...where };
  new ScheduleFiles(site.files).save(schedule);
  await tellDaemon(site.files, { op: "schedules" });
  process.stdout.write(`${name}\n`);
  say(`The schedule ${name} next fires at ${next}, if the daemon is running.`);
  for (const key of Object.keys(secrets)) {
    if (key.startsWith("query:") || variables.includes(key)) continue;
    warn(
      `Schedules use the daemon's own key, and it has no ${key}. Put it in .env here, or restart the daemon with it.`,
    );
  }
}

export async function list({ json, ...where }: WhereOptions & { json?: boolean }): Promise<void> {
  const { files } = siteOf(where);
  const schedules = new ScheduleFiles(files)
    .list()
    .map((one) => ({ ...one, next: nextFiring(one.cron, one.timezone) }));
  if (json) return printJson({ schedules });
  if (schedules.length === 0) return print("No schedules.");
  const rows = schedules.map(({ name, cron, next, plan, last }) => {
    const outcome = last?.problem ?? last?.runId ?? "";
    return [name, cron, next, plan, outcome];
  });
  process.stdout.write(formatTable([["NAME", "CRON", "NEXT", "PLAN", "LAST"], ...rows]));
  if (!(await findDaemon(files))) warn("The daemon is not running, so none of them will fire.");
}

export async function remove(name: string, where: WhereOptions): Promise<void> {
  const { files } = siteOf(where);
  const schedules = new ScheduleFiles(files);
  const names = schedules.list().map((schedule) => schedule.name);
  if (names.length === 0) {
    throw new InputError("There are no schedules.", "Add one with `dhelix-e2e schedule add`.");
  }
  if (!names.includes(name)) throw unknownName("schedule", name, names);
  schedules.remove(name);
  if (await findDaemon(files)) await tellDaemon(files, { op: "schedules" });
  say(`Removed the schedule ${name}.`);
}
