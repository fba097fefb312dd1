import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { isAlive, type ProcessIdentity, until } from "@dhelix-e2e/base";

export interface Launch {
  child: ChildProcess;
  /** What it has written to its log. */
  output(): string;
}

/** Starts a program in a group of its own, so that it outlives this process and its Ctrl-C. */
export function launchDetached(
  program: string,
  args: string[],
  log: string,
  options: SpawnOptions,
): Launch {
  const file = openSync(log, "a", 0o600);
  const from = fstatSync(file).size;
  const child = spawn(program, args, { ...options, detached: true, stdio: ["ignore", file, file] });
  closeSync(file);
  child.unref();
  return { child, output: () => readFileSync(log).subarray(from).toString().trim() };
}

/** Asks a process to end, and kills it if it has not after `graceMs`. */
export async function endProcess(
  target: ProcessIdentity | undefined,
  graceMs: number,
): Promise<void> {
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    if (!target || !isAlive(target)) return;
    process.kill(target.pid, signal);
    await until(graceMs, () => !isAlive(target));
  }
}
