import { parse, resolve } from "node:path";
import { InputError, takeLock } from "@dhelix-e2e/base";
import { unknownName } from "@dhelix-e2e/base/input";
import { RUN_FORMAT_VERSION } from "@dhelix-e2e/core";
import { requireOutputFolder } from "@dhelix-e2e/core/run";
import { findDaemon, tellDaemon } from "@dhelix-e2e/daemon/control/client";
import { ownVersion } from "@dhelix-e2e/daemon/control/protocol";
import { nextFiring } from "@dhelix-e2e/daemon/machine/cron";
import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import { OpenNight } from "@dhelix-e2e/daemon/queue/nights";
import { type Schedule, ScheduleFiles } from "@dhelix-e2e/daemon/queue/schedule-files";
import { Connection } from "@dhelix-e2e/daemon/redis/connection";
import { siteOf, type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { formatTable, print, printJson, say, warn } from "../output/print.ts";

type AddOptions = WhereOptions &
  Pick<
    Schedule,
    "plan" | "cron" | "queue" | "priority" | "fetch" | "build" | "reports" | "notify"
  > & { timezone?: string };

export async function add(givenName: string | undefined, options: AddOptions): Promise<void> {
  const { plan, cron, queue, priority, fetch, build, notify } = options;
  const reports = options.reports === undefined ? undefined : resolve(options.reports);
  const timezone = options.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const name = givenName ?? parse(plan).name.replace(/[^\w.-]/g, "-");
  const next = nextFiring(cron, timezone);
  const site = siteOf(options);
  await Connection.check(site);
  const runsElsewhere = site.shared !== undefined && queue !== DEFAULT_QUEUE;
  const { planRequest } = await import("@dhelix-e2e/library/runs/plan");
  const { requestForNight } = await import("@dhelix-e2e/library/nights/begin");
  const { toProjectRequest } = await import("../flags/project.ts");
  const { onBuild } = await import("./loop.ts");
  const request = await requestForNight({ name, fetch, build }, toProjectRequest({ plan }));
  const { secrets } = await planRequest(
    { ...request, dryRun: true, runsElsewhere },
    { warn, onBuild, buildsVersions: true },
  );
  if (reports !== undefined) requireOutputFolder("--reports", reports);

  const { ensureDaemon } = await import("@dhelix-e2e/daemon/control/lifecycle");
  const { variables, version } = await ensureDaemon(site);
  // An earlier build would pass over what it does not know, and run the checkout as it is.
  if (version !== ownVersion() && (fetch ?? build ?? reports ?? notify) !== undefined) {
    throw new InputError(
      `The daemon still runs another build, ${version}.`,
      "Run `dhelix-e2e daemon stop`, and add the schedule again.",
    );
  }
  const where = { plan: resolve(plan), cwd: process.cwd(), queue, priority };
  const night = { fetch, build, reports, notify };
  const schedule = { formatVersion: RUN_FORMAT_VERSION, name, cron, timezone, ...where, ...night };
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
    const outcome = last?.problem ?? [last?.runId, last?.outcome].filter(Boolean).join(": ");
    return [name, cron, next, plan, outcome];
  });
  process.stdout.write(formatTable([["NAME", "CRON", "NEXT", "PLAN", "LAST"], ...rows]));
  if (!(await findDaemon(files))) warn("The daemon is not running, so none of them will fire.");
}

function requireSchedule(schedules: ScheduleFiles, name: string): void {
  const names = schedules.list().map((schedule) => schedule.name);
  if (names.length === 0) {
    throw new InputError("There are no schedules.", "Add one with `dhelix-e2e schedule add`.");
  }
  if (!names.includes(name)) throw unknownName("schedule", name, names);
}

export async function fire(name: string, where: WhereOptions): Promise<void> {
  const site = siteOf(where);
  const schedules = new ScheduleFiles(site.files);
  requireSchedule(schedules, name);
  await (await import("@dhelix-e2e/daemon/control/lifecycle")).ensureDaemon(site);
  const asked = new Date().toISOString();
  await tellDaemon(site.files, { op: "fire", name });
  const { at = "", problem } = schedules.find(name)?.last ?? {};
  if (at >= asked && problem !== undefined)
    throw new InputError(problem, "See `dhelix-e2e status`.");
  say(`Fired ${name}. \`dhelix-e2e schedule list\` shows how it goes.`);
}

export async function remove(name: string, where: WhereOptions): Promise<void> {
  const { files } = siteOf(where);
  const schedules = new ScheduleFiles(files);
  requireSchedule(schedules, name);
  schedules.remove(name);
  if (await findDaemon(files)) await tellDaemon(files, { op: "schedules" });
  say(`Removed the schedule ${name}.`);
}

/** The daemon runs this for each half of a night. */
export async function tend(half: string, folder: string): Promise<void> {
  const night = new OpenNight(folder);
  if (!takeLock(folder)) return;
  await withRuns({}, async (runs) => {
    if (half === "close") {
      return (await import("@dhelix-e2e/library/nights/close")).closeNight(night, runs);
    }
    const { toProjectRequest } = await import("../flags/project.ts");
    const { beginNight } = await import("@dhelix-e2e/library/nights/begin");
    return beginNight(night, runs, () => toProjectRequest({ plan: night.firing.schedule.plan }));
  });
}
