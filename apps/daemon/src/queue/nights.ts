/** A night is one firing of a schedule, from fetching the agent to telling the user. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, orNothing, parseJson, writeAtomically } from "@dhelix-e2e/base";
import { type RunStore, readRunFile } from "@dhelix-e2e/core/run";
import * as z from "zod";
import { makeOnce, namesIn } from "../machine/folders.ts";
import type { DaemonFiles } from "../machine/site.ts";
import type { Schedule } from "./schedule-files.ts";

interface Firing {
  formatVersion: number;
  at: string;
  /** As it was then. */
  schedule: Schedule;
  /** Set for a firing that starts no run, and only says that this earlier night is still open. */
  blockedSince?: string;
}

/**
 * `planned` is the id of the run that is about to be queued, and `run` that of one that is. `problem` says why there
 * is none. The tries count the processes that were started for each half of the night.
 */
type Note = "planned" | "run" | "problem" | "begin-tries" | "close-tries";

/** A night that is not over. Each fact about it is a file of its own, so that a kill at any point loses none. */
export class OpenNight {
  readonly firing: Firing;

  constructor(readonly dir: string) {
    this.firing = readRunFile(join(dir, "firing.json"));
  }

  static create(files: DaemonFiles, firing: Firing): void {
    makeOnce(join(files.nights, folderNameOf(firing)), (draft) =>
      writeAtomically(join(draft, "firing.json"), JSON.stringify(firing), { durable: true }),
    );
  }

  static all(files: DaemonFiles): OpenNight[] {
    const names = namesIn(files.nights).filter((name) => !name.endsWith(".tmp"));
    return names
      .sort()
      .flatMap((name) => orNothing(() => new OpenNight(join(files.nights, name))) ?? []);
  }

  /** Whether its first half is over: it has a run, or never will. */
  get hasBegun(): boolean {
    return (this.firing.blockedSince ?? this.read("run") ?? this.read("problem")) !== undefined;
  }

  read(note: Note): string | undefined {
    return orNothing(() => readFileSync(join(this.dir, note), "utf8"));
  }

  write(note: Note, text: string): void {
    writeAtomically(join(this.dir, note), text, { durable: true });
  }

  /** True for the first caller only, in whatever process. */
  claim(deed: "told" | "warned"): boolean {
    try {
      writeFileSync(join(this.dir, deed), "", { flag: "wx", flush: true });
      return true;
    } catch (error) {
      if (codeOf(error) === "EEXIST") return false;
      throw error;
    }
  }

  /** The firing goes first, so that what a kill leaves behind is no night. */
  remove(): void {
    rmSync(join(this.dir, "firing.json"), { force: true });
    rmSync(this.dir, { recursive: true, force: true });
  }
}

export const folderNameOf = ({ schedule, at }: Firing): string =>
  `${schedule.name}-${at.replace(/[:.]/g, "-")}`;

export const RESULT_FILE = "result.json";

const resultSchema = z.object({
  formatVersion: z.literal(1),
  schedule: z.string(),
  at: z.string(),
  /** The answer of a comparison, or `first`, `errored` or `skipped`. */
  outcome: z.string(),
  /** As `compare` would exit. */
  code: z.int(),
  message: z.string(),
  runId: z.string().nullable(),
  /** The run of the last good night, if it was compared with one. */
  baseRunId: z.string().nullable(),
  /** Later nights are compared with it. */
  isGood: z.boolean(),
});

const parseResult = (data: unknown) => resultSchema.parse(data);

export type NightResult = ReturnType<typeof parseResult>;

export const defaultReportsFolder = (home: string): string => join(home, "nights");

/** The nights whose reports are kept in `folder`, the newest first. Anything else there is passed over. */
function keptNights(folder: string): (NightResult & { dir: string })[] {
  const nights = namesIn(folder).flatMap((name) => {
    const dir = join(folder, name);
    const text = orNothing(() => readFileSync(join(dir, RESULT_FILE), "utf8")) ?? "";
    const { data } = resultSchema.safeParse(parseJson(text));
    return data ? [{ ...data, dir }] : [];
  });
  return nights.sort((a, b) => b.at.localeCompare(a.at));
}

/** The report.json of the schedule's last good night before that time. */
export function lastGoodReport(folder: string, name: string, before: string): string | undefined {
  return keptNights(folder)
    .filter(({ schedule, isGood, at }) => schedule === name && isGood && at < before)
    .map(({ dir }) => join(dir, "report.json"))
    .find(existsSync);
}

/** In the state folder, a night's reports go with its run, except for each schedule's last good ones. */
export function removeOldNights(store: RunStore, olderThanMs: number): void {
  const hasBase = new Set<string>();
  for (const { schedule, isGood, at, runId, dir } of keptNights(defaultReportsFolder(store.home))) {
    const isOld = Date.now() - Date.parse(at) >= olderThanMs && !(runId && store.has(runId));
    if (isGood && !hasBase.has(schedule)) hasBase.add(schedule);
    else if (isOld) rmSync(dir, { recursive: true, force: true });
  }
}
