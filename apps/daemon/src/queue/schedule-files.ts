import { rmSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base";
import { readRunFile } from "@dhelix-e2e/core/run";
import { namesIn } from "../machine/folders.ts";
import type { DaemonFiles } from "../machine/site.ts";
import type { Priority } from "./contract.ts";

/** A plan to enqueue on a cron pattern. The plan is read anew each time. */
export interface Schedule {
  formatVersion: number;
  name: string;
  cron: string;
  timezone: string;
  plan: string;
  /** Where `schedule add` was run, for `./recordings`. */
  cwd: string;
  queue: string;
  priority: Priority;
  /** A remote's branch, such as `origin/main`, to run in place of the checkout. */
  fetch?: string;
  build?: string;
  /** The folder that keeps each night's reports, if not the state folder. */
  reports?: string;
  /** A shell command that hears each night's result. */
  notify?: string;
  last?: { at: string; runId?: string; outcome?: string; reports?: string; problem?: string };
}

/** The files are the record, so that schedules can be listed and removed while no daemon runs. */
export class ScheduleFiles {
  constructor(private readonly files: DaemonFiles) {}

  list(): Schedule[] {
    const folder = this.files.schedules;
    const names = namesIn(folder).filter((name) => name.endsWith(".json"));
    return names.sort().map((name) => readRunFile(join(folder, name)));
  }

  find(name: string): Schedule | undefined {
    return this.list().find((schedule) => schedule.name === name);
  }

  save(schedule: Schedule): void {
    this.files.create();
    const text = `${JSON.stringify(schedule, null, 2)}\n`;
    writeAtomically(this.pathOf(schedule.name), text, { durable: true });
  }

  /** Records how it last went, unless it has been removed. */
  note(name: string, last: Schedule["last"]): void {
    const schedule = this.find(name);
    if (schedule) this.save({ ...schedule, last });
  }

  remove(name: string): void {
    rmSync(this.pathOf(name), { force: true });
  }

  private pathOf(name: string): string {
    return join(this.files.schedules, `${name}.json`);
  }
}
