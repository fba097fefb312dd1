import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { orNothing, pace, sum } from "@dhelix-e2e/base";

/** Sessions share one reading of the process table. */
const MAX_AGE_MS = 400;

interface RunningProcess {
  pid: number;
  parent: number;
  group: number;
  residentBytes: number;
}

const numberIn = (text: string, field: string): number =>
  Number(new RegExp(String.raw`^${field}:\s+(\d+)`, "m").exec(text)?.[1] ?? 0);

export const linuxPids = (): number[] => readdirSync("/proc").map(Number).filter(Number.isInteger);

/** Undefined once the process has ended, or if it is not ours to look into. */
export const procFile = (pid: number, name: string): string | undefined =>
  orNothing(() => readFileSync(`/proc/${pid}/${name}`, "latin1"));

function readProcess(pid: number): RunningProcess | undefined {
  const status = procFile(pid, "status");
  if (status === undefined) return undefined;
  const residentBytes = 1024 * numberIn(status, "VmRSS");
  return {
    pid,
    parent: numberIn(status, "PPid"),
    group: numberIn(status, "NSpgid"),
    residentBytes,
  };
}

export const linuxProcesses = (): RunningProcess[] =>
  linuxPids().flatMap((pid) => readProcess(pid) ?? []);

/** The processes of `table` that `isRoot` takes, and all their descendants. */
export function withDescendants<Process extends { pid: number; parent: number }>(
  table: readonly Process[],
  isRoot: (one: Process) => boolean,
): Process[] {
  const children = new Map<number, Process[]>(table.map(({ pid }) => [pid, []]));
  for (const one of table) children.get(one.parent)?.push(one);
  const found = new Set(table.filter(isRoot));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

async function readTable(): Promise<RunningProcess[]> {
  if (process.platform !== "linux") {
    const { execa } = await import("execa");
    const { stdout } = await execa("ps", ["-axo", "pid=,ppid=,pgid=,rss="], { lines: true });
    return stdout.map((line) => {
      const [pid = 0, parent = 0, group = 0, resident = 0] = line.trim().split(/\s+/).map(Number);
      return { pid, parent, group, residentBytes: resident * 1024 };
    });
  }
  const table: RunningProcess[] = [];
  for (const pid of linuxPids()) {
    const found = readProcess(pid);
    if (found) table.push(found);
    await pace();
  }
  return table;
}

let latest: { readAt: number; table: Promise<RunningProcess[]> } | undefined;

/** The groups of these leaders, and all their descendants. In a sandbox, an orphan stays below its leader. */
export async function processesBelow(leaders: readonly number[]): Promise<RunningProcess[]> {
  if (leaders.length === 0) return [];
  if (!latest || performance.now() - latest.readAt > MAX_AGE_MS) {
    latest = { readAt: performance.now(), table: readTable() };
  }
  const table = await latest.table;
  return withDescendants(
    table,
    ({ pid, group }) => leaders.includes(pid) || leaders.includes(group),
  );
}

/** Whether a thread of the process runs, or waits for a processor or a disk. Only Linux tells. */
export function isAtWork(pid: number): boolean {
  const threads = orNothing(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  return threads.some((id) => /\) [RD] [^)]*$/.test(procFile(pid, `task/${id}/stat`) ?? ""));
}

/** Whether they hold more than `limit` bytes. Pages that several share count once, where the kernel tells. */
export async function holdMoreThan(
  processes: readonly RunningProcess[],
  limit: number,
): Promise<boolean> {
  const resident = sum(processes.map(({ residentBytes }) => residentBytes));
  if (resident <= limit || process.platform !== "linux") return resident > limit;
  let total = 0;
  for (const { pid, residentBytes } of processes) {
    const shares = await readFile(`/proc/${pid}/smaps_rollup`, "latin1").catch(() => undefined);
    if (shares !== undefined) total += 1024 * numberIn(shares, "Pss");
    else if (readProcess(pid)) total += residentBytes;
  }
  return total > limit;
}
