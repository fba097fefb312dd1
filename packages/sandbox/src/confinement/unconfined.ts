import { randomBytes, randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { STEADY_ENVIRONMENT } from "./environment.ts";
import { killQuietly, ProcessSet } from "./process-set.ts";
import type { Sandbox, SandboxOptions } from "./sandbox.ts";
import { findStrays } from "./strays.ts";

const MARKER = "DHELIX_E2E_PROCESS_TREE";
const MAX_SWEEPS = 5;

function markedOnLinux(mark: string): number[] {
  const carriesMark = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "latin1").includes(mark);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && carriesMark(name))
    .map(Number);
}

/** Descendants inherit a random mark, which finds them even after `setsid`. */
async function markedProcesses(mark: string): Promise<number[]> {
  if (existsSync("/proc/self/environ")) return markedOnLinux(mark);
  const { execa } = await import("execa");
  const { stdout } = await execa("ps", ["-axEww", "-o", "pid=,command="], {
    reject: false,
    lines: true,
  });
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
      return processes.spawn({
        command,
        interactive,
        cwd: join(folders.workspace, cwd),
        env: {
          ...STEADY_ENVIRONMENT,
          ...environment,
          HOME: folders.home,
          TMPDIR: tmp,
          ...env,
          [MARKER]: mark,
        },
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
