import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../workspace/paths.ts";
import { STEADY_ENVIRONMENT } from "./environment.ts";
import { killQuietly, ProcessSet } from "./process-set.ts";
import { linuxPids, procFile, withDescendants } from "./process-usage.ts";
import type { Sandbox, SandboxOptions } from "./sandbox.ts";

const PROCESS = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/gm;
const WORKING_FOLDER = /^p(\d+)\n(?:f.*\n)?n(.*)$/gm;

/** Reads `ps -axEww -o pid=,ppid=,tty=,command=` and `lsof -d cwd -Fn`. Their descendants are among the result. */
export function straysIn(ps: string, lsof: string, folders: readonly string[]): number[] {
  const working = [...lsof.matchAll(WORKING_FOLDER)]
    .filter(([, , cwd = ""]) => folders.some((folder) => isWithin(folder, cwd)))
    .map(([, pid]) => Number(pid));
  const table = [...ps.matchAll(PROCESS)].map(([, pid, parent, terminal, command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    // A program that shows its environment, such as the user's editor, would have shown the mark.
    mayBeStray: parent === "1" && terminal === "??" && !/ (HOME|PATH)=/.test(command),
  }));
  const strays = withDescendants(table, (one) => one.mayBeStray && working.includes(one.pid));
  return strays.map(({ pid }) => pid);
}

/**
 * macOS does not show the environment of Apple's own programs, such as `sleep`, so the mark in it cannot find them.
 * One of those is a session's if it has lost its parent, has no terminal, and works in the session's folders.
 * `folders` are real paths.
 */
async function findStrays(folders: readonly string[]): Promise<number[]> {
  const { execa } = await import("execa");
  // In another locale, lsof writes a name that is not ASCII with escapes.
  const run = execa({ reject: false, env: { LC_ALL: "en_US.UTF-8" } });
  const [ps, lsof] = await Promise.all([
    run`/bin/ps -axEww -o pid=,ppid=,tty=,command=`,
    run`/usr/sbin/lsof -a -u ${process.getuid?.() ?? 0} -d cwd -Fn`,
  ]);
  return straysIn(ps.stdout ?? "", lsof.stdout ?? "", folders);
}

const MARKER = "DHELIX_E2E_PROCESS_TREE";
const MAX_SWEEPS = 5;

/** Descendants inherit a random mark, which finds them even after `setsid`. */
async function markedProcesses(mark: string): Promise<number[]> {
  if (existsSync("/proc/self/environ")) {
    return linuxPids().filter((pid) => procFile(pid, "environ")?.includes(mark));
  }
  const { execa } = await import("execa");
  const { stdout } = await execa({ reject: false, lines: true })`ps -axEww -o pid=,command=`;
  return stdout.filter((line) => line.includes(mark)).map((line) => Number.parseInt(line, 10));
}

async function sweep(mark: string): Promise<void> {
  for (let round = 0; round < MAX_SWEEPS; round++) {
    const pids = await markedProcesses(mark);
    if (pids.length === 0) return;
    pids.forEach(killQuietly);
  }
}

/** A process that left its group outlives a harness that is killed. It is known by the HOME that was made for it. */
export function killLeftovers(home: string): Promise<void> {
  return sweep(`HOME=${home}`);
}

/** A socket's path holds about 100 bytes, and Chromium and tsx make theirs below TMPDIR. */
function shortLinkTo(folder: string): string {
  const link = join(realpathSync("/tmp"), `e2e-${randomBytes(6).toString("hex")}`);
  symlinkSync(folder, link);
  return link;
}

/** The fallback: a separate HOME, a clean environment and process-tree clean-up, but no wall around files. */
export function unconfinedSandbox({ folders, environment }: SandboxOptions): Sandbox {
  const processes = new ProcessSet();
  const tmp = shortLinkTo(folders.tmp);
  const realFolders = Object.values(folders).map((folder) => realpathSync.native(folder));
  return {
    kind: "none",
    host: folders,
    inside: { ...folders, tmp },
    pathInside: (hostPath) => hostPath,
    allowPort: async () => undefined,
    spawn({ command, env, cwd = ".", interactive }) {
      const mark = randomUUID();
      const base = { ...STEADY_ENVIRONMENT, ...environment, HOME: folders.home, TMPDIR: tmp };
      return processes.spawn({
        command,
        interactive,
        cwd: join(folders.workspace, cwd),
        env: { ...base, ...env, [MARKER]: mark },
        sweep: () => sweep(mark),
        watchdog: true,
      });
    },
    leaders: () => processes.leaders(),
    async close() {
      await processes.close();
      if (process.platform === "darwin") (await findStrays(realFolders)).forEach(killQuietly);
      rmSync(tmp, { force: true });
    },
  };
}
