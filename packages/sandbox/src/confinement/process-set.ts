import { type ChildProcessByStdio, type StdioOptions, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { Readable, type Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, orNothing } from "@dhelix-e2e/base";
import type { ConfinedProcess, Exit, Launch } from "./sandbox.ts";

const DRAIN_MS = 1000;

type Child = ChildProcessByStdio<Writable | null, Readable, Readable>;

interface HostLaunch extends Launch {
  env: Record<string, string>;
  /** On the host. */
  cwd: string;
  /** Ends the descendants that left the process group. */
  sweep?(pid: number): Promise<void>;
  /** Has the process group killed even if the harness itself is. */
  watchdog?: boolean;
  /** The members of its group that are not the sandbox's own. Without it, all are. */
  foreground?(group: number): number[];
}

/** It may already have ended. */
export function killQuietly(pid: number): void {
  orNothing(() => process.kill(pid, "SIGKILL"));
}

/** Starts a shell that waits for our end of its pipe to close. Returns the way to call it off. */
function watch(group: number): () => void {
  // An agent may give each of its commands a group of its own.
  const script = 'read line; for group in $(pgrep -P "$0") "$0"; do kill -9 "-$group"; done';
  const shell = spawn("/bin/sh", ["-c", script, `${group}`], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  shell.on("error", () => undefined);
  return () => shell.kill("SIGKILL");
}

function neverStarted(failure: Promise<unknown>, cwd: string): ConfinedProcess {
  const exited = failure.then((error): Exit => {
    // Node blames the program for a missing folder.
    const cause = existsSync(`${cwd}/`) ? messageOf(error) : `${cwd} is not a folder`;
    return { code: null, description: `could not start: ${cause}`, started: false };
  });
  const streams = { stdin: null, stdout: Readable.from([]), stderr: Readable.from([]) };
  return { ...streams, exited, kill: () => exited, interrupt: () => undefined };
}

function start(launch: HostLaunch): ConfinedProcess {
  const { command, env, cwd, interactive } = launch;
  const [file = "", ...args] = command;
  const stdio: StdioOptions = [interactive ? "pipe" : "ignore", "pipe", "pipe"];
  let child: Child;
  try {
    child = spawn(file, args, { env, cwd, detached: true, stdio }) as Child;
  } catch (error) {
    if (error instanceof TypeError) throw error;
    return neverStarted(Promise.resolve(error), cwd);
  }
  const failure = new Promise((resolve) => child.on("error", resolve));
  return child.pid === undefined ? neverStarted(failure, cwd) : follow(child, child.pid, launch);
}

function follow(child: Child, pid: number, launch: HostLaunch): ConfinedProcess {
  const { sweep, watchdog, foreground } = launch;
  const { stdout, stderr } = child;
  for (const stream of [child.stdin, stdout, stderr]) stream?.on("error", () => undefined);
  // A pipe that nobody reads would fill up, and block the process.
  setImmediate(() => {
    for (const stream of [stdout, stderr]) if (stream.readableFlowing === null) stream.resume();
  });
  const callOff = watchdog ? watch(pid) : undefined;

  const ended = new Promise<Exit>((resolve) => {
    child.once("exit", (code, signal) => {
      const description = code === null ? `was killed by ${signal}` : `exited with code ${code}`;
      resolve({ code, description });
    });
  });
  let killing: Promise<void> | undefined;
  const killTree = (): Promise<void> => {
    killing ??= (async (): Promise<void> => {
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
  const kill = (): Promise<Exit> => killTree().then(() => exited);
  const interrupt = (): void => {
    // The id of a process that has ended may be another's by now.
    if (killing) return;
    for (const target of foreground?.(pid) ?? [-pid])
      orNothing(() => process.kill(target, "SIGINT"));
  };
  return { pid, stdin: child.stdin, stdout, stderr, exited, kill, interrupt };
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
