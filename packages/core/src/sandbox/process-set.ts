import { finished } from "node:stream/promises";
import { setTimeout as delay } from "node:timers/promises";
import { execa } from "execa";
import type { ConfinedProcess, Exit } from "./sandbox.ts";

const DRAIN_MS = 1000;

export interface HostLaunch {
  command: readonly string[];
  env: Record<string, string>;
  cwd: string;
  interactive?: boolean;
  /** Ends the descendants that left the process group. */
  sweep?(pid: number): Promise<void>;
  /** Has the process group killed even if the harness itself is. */
  watchdog?: boolean;
}

export function killQuietly(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It had already ended.
  }
}

/** Starts a shell that waits for our end of its pipe to close. Returns the way to call it off. */
function watch(group: number): () => void {
  const script = 'read line; kill -9 "-$0"';
  const shell = execa("/bin/sh", ["-c", script, `${group}`], {
    detached: true,
    reject: false,
    stdio: ["pipe", "ignore", "ignore"],
  });
  return () => shell.kill("SIGKILL");
}

function start({ command, env, cwd, interactive, sweep, watchdog }: HostLaunch): ConfinedProcess {
  const [file = "", ...args] = command;
  const stdin = interactive ? "pipe" : "ignore";
  const child = execa(file, args, {
    env,
    cwd,
    stdin,
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid, stdout, stderr } = child;
  child.stdin?.on("error", () => undefined);
  const callOff = watchdog && pid !== undefined ? watch(pid) : undefined;

  const ended = new Promise<Exit>((resolve) => {
    child.once("exit", (code, signal) => {
      resolve({
        code,
        description: code === null ? `was killed by ${signal}` : `exited with code ${code}`,
      });
    });
    child.then((result) =>
      resolve({
        code: null,
        description: `could not start: ${result.originalMessage}`,
        started: false,
      }),
    );
  });
  let killing: Promise<void> | undefined;
  const killTree = (): Promise<void> => {
    killing ??= (async (): Promise<void> => {
      if (pid === undefined) return;
      await sweep?.(pid);
      killQuietly(-pid);
      callOff?.();
    })();
    return killing;
  };
  const exited = ended.then(async (exit) => {
    await killTree();
    await Promise.race([
      Promise.allSettled([finished(stdout), finished(stderr)]),
      delay(DRAIN_MS, undefined, { ref: false }),
    ]);
    stdout.destroy();
    stderr.destroy();
    return exit;
  });
  return {
    pid,
    stdin: child.stdin,
    stdout,
    stderr,
    exited,
    kill: () => killTree().then(() => exited),
  };
}

/** The processes of one sandbox. Each leads a process group of its own, which ends when it does. */
export class ProcessSet {
  private readonly running = new Set<ConfinedProcess>();
  private closed = false;

  spawn(launch: HostLaunch): ConfinedProcess {
    if (this.closed) throw new Error("The sandbox is closed.");
    const child = start(launch);
    this.running.add(child);
    child.exited.then(() => this.running.delete(child));
    return child;
  }

  leaders(): number[] {
    return [...this.running].flatMap(({ pid }) => pid ?? []);
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.running].map((child) => child.kill()));
  }
}
