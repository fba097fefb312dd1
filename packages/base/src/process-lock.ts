import { execFileSync } from "node:child_process";
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { codeOf, orNothing } from "./errors.ts";
import { asObject, parseJson } from "./json.ts";

/** A process id alone may be a stranger's after a reboot, so its start time goes with it. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

const LOCK_FILE = /^lock\.(\d+)$/;

/** It may throw for a process that is gone. */
function startTimeOf(pid: number): string | undefined {
  if (!existsSync("/proc/self/stat")) {
    const env = { PATH: "/bin:/usr/bin", TZ: "UTC", LC_ALL: "C" };
    const ps = execFileSync("ps", ["-o", "lstart=", "-p", `${pid}`], { encoding: "utf8", env });
    return ps.trim() || undefined;
  }
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const [state, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const bootId = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  return state === "Z" ? undefined : `${bootId}/${rest[18]}`;
}

export function identify(pid: number): ProcessIdentity {
  return { pid, started: orNothing(() => startTimeOf(pid)) ?? "" };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return orNothing(() => startTimeOf(pid)) === started;
}

/** The process that a file names, if it still runs. */
export function livingProcessIn(path: string): ProcessIdentity | undefined {
  const text = orNothing(() => readFileSync(path, "utf8")) ?? "";
  const { pid, started } = asObject(parseJson(text));
  if (typeof pid !== "number" || typeof started !== "string") return undefined;
  return isAlive({ pid, started }) ? { pid, started } : undefined;
}

function newestLock(folder: string): number {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return Math.max(0, ...names.map((name) => Number(LOCK_FILE.exec(name)?.[1] ?? 0)));
}

export function lockHolder(folder: string): ProcessIdentity | undefined {
  return livingProcessIn(join(folder, `lock.${newestLock(folder)}`));
}

/**
 * Makes this process a folder's only owner until it exits, or returns false. A dead owner's lock is never replaced,
 * which two processes could both do; it is outranked by a higher number, which only one can create.
 */
export function takeLock(folder: string): boolean {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = join(folder, `lock-draft.${process.pid}`);
  writeFileSync(draft, JSON.stringify(identify(process.pid)));
  try {
    for (;;) {
      const last = newestLock(folder);
      if (livingProcessIn(join(folder, `lock.${last}`))) return false;
      try {
        linkSync(draft, join(folder, `lock.${last + 1}`));
      } catch (error) {
        if (codeOf(error) === "EEXIST") continue;
        throw error;
      }
      if (newestLock(folder) !== last + 1) continue;
      rmSync(join(folder, `lock.${last}`), { force: true });
      return true;
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

/** For the owner. Its lock is emptied and not removed, so that no number is ever used twice. */
export function releaseLock(folder: string): void {
  const newest = newestLock(folder);
  if (newest > 0) writeFileSync(join(folder, `lock.${newest}`), "");
}
