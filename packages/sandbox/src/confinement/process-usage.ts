import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { pace } from "@dhelix-e2e/base";

/** Sessions share one reading of the process table. */
const MAX_AGE_MS = 400;

export interface RunningProcess {
  pid: number;
  parent: number;
  group: number;
  residentBytes: number;
}

const kibibytes = (field: string, text: string): number =>
  1024 * Number(new RegExp(String.raw`^${field}:\s+(\d+)`, "m").exec(text)?.[1] ?? 0);

function readProcess(pid: number): RunningProcess | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "latin1");
    return {
      pid,
      parent: Number(/^PPid:\s+(\d+)/m.exec(status)?.[1]),
      group: Number(/^NSpgid:\s+(\d+)/m.exec(status)?.[1]),
      residentBytes: kibibytes("VmRSS", status),
    };
  } catch {
    return undefined;
  }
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
  for (const pid of readdirSync("/proc").map(Number).filter(Number.isInteger)) {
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
  const children = new Map<number, RunningProcess[]>(table.map(({ pid }) => [pid, []]));
  for (const one of table) children.get(one.parent)?.push(one);
  const found = new Set(
    table.filter(({ pid, group }) => leaders.includes(pid) || leaders.includes(group)),
  );
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/** Whether they hold more than `limit` bytes. Pages that several share count once, where the kernel tells. */
export async function holdMoreThan(
  processes: readonly RunningProcess[],
  limit: number,
): Promise<boolean> {
  const resident = processes.reduce((sum, { residentBytes }) => sum + residentBytes, 0);
  if (resident <= limit || process.platform !== "linux") return resident > limit;
  let total = 0;
  for (const { pid, residentBytes } of processes) {
    const shares = await readFile(`/proc/${pid}/smaps_rollup`, "latin1").catch(() => undefined);
    total +=
      shares === undefined ? (readProcess(pid) ? residentBytes : 0) : kibibytes("Pss", shares);
  }
  return total > limit;
}
