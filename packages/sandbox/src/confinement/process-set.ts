import { type ChildProcessByStdio, type StdioOptions, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { PassThrough, Readable, type Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { messageOf, orNothing } from "@dhelix-e2e/base";
import type { ConfinedProcess, Exit, Launch } from "./sandbox.ts";

const DRAIN_MS = 1000;
/** A server that was left running may hold a pipe for good, so this wait is often spent in full. */
const ORPHAN_DRAIN_MS = 200;

type Child = ChildProcessByStdio<Writable | null, Readable, Readable>;

interface HostLaunch extends Launch {
  env: Record<string, string>;
  /** On the host. */
  cwd: string;
  /** Ends the descendants that left the process group. */
  sweep?(pid: number): Promise<void>;
  /** What it started lives on after it, and `sweep` alone kills. */
  leavesOrphans?: boolean;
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
  if (child.pid === undefined) return neverStarted(failure, cwd);
  for (const stream of [child.stdin, child.stdout, child.stderr])
    stream?.on("error", () => undefined);
  return (launch.leavesOrphans ? followAlone : follow)(child, child.pid, launch);
}

/** A pipe that nobody reads would fill up, and block the process. */
function dropIfUnread(...streams: Readable[]): void {
  setImmediate(() => {
    for (const stream of streams) if (stream.readableFlowing === null) stream.resume();
  });
}

function exitOf(child: Child): Promise<Exit> {
  return new Promise((resolve) => {
    child.once("exit", (code, signal) => {
      const description = code === null ? `was killed by ${signal}` : `exited with code ${code}`;
      resolve({ code, description });
    });
  });
}

function interruptGroup(pid: number, { foreground }: HostLaunch): void {
  for (const target of foreground?.(pid) ?? [-pid]) orNothing(() => process.kill(target, "SIGINT"));
}

/** Ends `copy` with what `pipe` holds now. The pipe is still read, since an orphan would die of writing to a closed one. */
async function finishCopy(pipe: Readable, copy: PassThrough): Promise<void> {
  const pass = (chunk: Buffer): boolean => copy.write(chunk);
  pipe.unpipe(copy).on("data", pass).resume();
  await Promise.race([finished(pipe).catch(() => undefined), delay(ORPHAN_DRAIN_MS)]);
  await nextTurn();
  pipe.off("data", pass).resume();
  const late = delay(DRAIN_MS, undefined, { ref: false });
  await Promise.race([finished(copy.end()).catch(() => undefined), late]);
}

function followAlone(child: Child, pid: number, launch: HostLaunch): ConfinedProcess {
  const stdout = child.stdout.pipe(new PassThrough(), { end: false });
  const stderr = child.stderr.pipe(new PassThrough(), { end: false });
  dropIfUnread(stdout, stderr);
  const exited = exitOf(child).then(async (exit) => {
    await Promise.all([finishCopy(child.stdout, stdout), finishCopy(child.stderr, stderr)]);
    return exit;
  });
  // The id of a process that has ended may be another's by now.
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const kill = async (): Promise<Exit> => {
    if (isRunning()) await launch.sweep?.(pid);
    return exited;
  };
  const interrupt = (): void => {
    if (isRunning()) interruptGroup(pid, launch);
  };
  return { pid, stdin: child.stdin, stdout, stderr, exited, kill, interrupt };
}

function follow(child: Child, pid: number, launch: HostLaunch): ConfinedProcess {
  const { sweep, watchdog } = launch;
  const { stdout, stderr } = child;
  dropIfUnread(stdout, stderr);
  const callOff = watchdog ? watch(pid) : undefined;

  let killing: Promise<void> | undefined;
  const killTree = (): Promise<void> => {
    killing ??= (async (): Promise<void> => {
      await sweep?.(pid);
      killQuietly(-pid);
      callOff?.();
    })();
    return killing;
  };
  const exited = exitOf(child).then(async (exit) => {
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
    if (!killing) interruptGroup(pid, launch);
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
