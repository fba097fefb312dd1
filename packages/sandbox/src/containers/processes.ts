/** Starts and ends the processes of a container. */
import { readlinkSync } from "node:fs";
import { orNothing, until } from "@dhelix-e2e/base";
import { SHELL_NAME } from "../confinement/environment.ts";
import { killQuietly, type ProcessSet } from "../confinement/process-set.ts";
import { linuxPids, linuxProcesses, withDescendants } from "../confinement/process-usage.ts";
import type { ConfinedProcess, Launch } from "../confinement/sandbox.ts";
import type { Holder } from "../host/host-tools.ts";

const ENDING_MS = 10_000;

export const quoted = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** Parents come first. */
function descendantsOf(leader: number): { pid: number; group: number }[] {
  return withDescendants(linuxProcesses(), ({ parent }) => parent === leader);
}

/** The leader is nsenter, which ends as its child does. What has left the tree, such as a server, lives on. */
async function endTree(leader: number): Promise<void> {
  const tree = descendantsOf(leader);
  for (const { pid } of tree) killQuietly(pid);
  // It stops itself when its child is stopped.
  orNothing(() => process.kill(leader, tree.length > 0 ? "SIGCONT" : "SIGKILL"));
}

interface InnerLaunch extends Launch {
  env: Record<string, string>;
  /** Absolute. */
  cwd: string;
  /** A shell command to run first. */
  before?: string;
}

/**
 * All variables travel inside one, which only the container's shell unpacks. So one like LD_PRELOAD never applies to a
 * program of the host, and none is on a command line.
 */
export function spawnInside(
  processes: ProcessSet,
  entry: readonly string[],
  { command, env, cwd, interactive, before }: InnerLaunch,
): ConfinedProcess {
  const assignments = Object.entries(env).map(([name, value]) => ({
    isPlain: SHELL_NAME.test(name),
    text: quoted(`${name}=${value}`),
  }));
  const plain = assignments.filter(({ isPlain }) => isPlain).map(({ text }) => text);
  const odd = assignments.filter(({ isPlain }) => !isPlain).map(({ text }) => text);
  const script = [
    "unset DHELIX_E2E_START",
    "umask 022",
    `export ${plain.join(" ")}`,
    before,
    `cd ${quoted(cwd)}`,
    odd.length > 0 ? `exec env -- ${odd.join(" ")} "$@"` : 'exec "$@"',
  ];
  return processes.spawn({
    command: [...entry, "/bin/sh", "-c", 'eval "$DHELIX_E2E_START"', "sh", ...command],
    env: { DHELIX_E2E_START: script.filter(Boolean).join(" && ") },
    cwd: "/",
    interactive,
    sweep: endTree,
    leavesOrphans: true,
    foreground: (leader) =>
      descendantsOf(leader).flatMap(({ pid, group }) => (group === leader ? [pid] : [])),
  });
}

const mountsOf = (pid: number): string | undefined =>
  orNothing(() => readlinkSync(`/proc/${pid}/ns/mnt`));

/** Ends all that have the mounts of `view`, which none of them can leave. */
export async function endAllIn(view: Holder): Promise<void> {
  const own = view.isAlive ? mountsOf(view.pid) : undefined;
  if (own === undefined) return;
  const areGone = await until(ENDING_MS, () => {
    const left = linuxPids().filter((pid) => pid !== view.pid && mountsOf(pid) === own);
    for (const pid of left) killQuietly(pid);
    return left.length === 0;
  });
  await view.release();
  if (!areGone) throw new Error("Processes in the container could not be ended.");
}
