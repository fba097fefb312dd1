/** Runs the host's own programs, which make and hold a container's namespaces. Nothing of a task's reaches them. */
import { type ChildProcess, execFile, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { InputError } from "@dhelix-e2e/base";
import { installHint } from "./install-hints.ts";
import { findProgram } from "./programs.ts";

const SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin";

export const toolPath = (): string => `${process.env.PATH}:${SYSTEM_PATH}`;

/** Throws InputError. */
export function tool(name: string, path: string | undefined = toolPath()): string {
  const found = findProgram(name, path);
  if (found !== undefined) return found;
  throw new InputError(
    `A container needs ${name}, which is not on PATH.`,
    `  ${name}: ${installHint(name)}`,
  );
}

/** A script that stops at its first failure. */
export const shell = (script: string, ...args: string[]): string[] => [
  ...["/bin/sh", "-ec", script, "sh"],
  ...args,
];

export function runHostTool([program = "", ...args]: readonly string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd: "/", env: { PATH: toolPath() } }, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim() || error.message));
      else resolve(stdout);
    });
  });
}

/** Ends a holder's script: prints its id on the host, then waits for the harness to let go, or to die. */
export const HOLD = "read -r pid _ < /proc/self/stat; echo $pid; read -r _";

/** A process that does nothing but keep namespaces in being. It ends with the harness, and never keeps that alive. */
export class Holder {
  isAlive = true;

  private constructor(
    readonly pid: number,
    private readonly child: ChildProcess,
    private readonly ended: Promise<unknown>,
  ) {
    ended.then(() => {
      this.isAlive = false;
    });
    for (const part of [child, ...child.stdio]) (part as Socket).unref();
  }

  /** The first number that the command prints is the id of the process that holds. */
  static start([program = "", ...args]: readonly string[]): Promise<Holder> {
    const child = spawn(program, args, { cwd: "/", env: { PATH: toolPath() }, detached: true });
    const ended = new Promise((resolve) => child.once("exit", resolve));
    child.stdin.on("error", () => undefined);
    let complaint = "";
    child.stderr.on("data", (text) => {
      complaint += text;
    });
    return new Promise((resolve, reject) => {
      child.stdout.once("data", (text) => resolve(new Holder(Number(`${text}`), child, ended)));
      child.once("error", reject);
      child.once("close", () => reject(new Error(complaint.trim() || `${program} ended`)));
    });
  }

  /** nsenter's flag for one of its namespaces. */
  flag(kind: "user" | "mount" | "pid" | "ipc" | "uts"): string {
    // The id of a process that has ended may be another's by now.
    if (!this.isAlive) throw new Error("The container has ended.");
    return `--${kind}=/proc/${this.pid}/ns/${kind === "mount" ? "mnt" : kind}`;
  }

  async release(): Promise<void> {
    this.child.ref();
    this.child.stdin?.destroy();
    await this.ended;
  }
}
