import { readFileSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { Desk, type Row, rounded } from "../measure.ts";

const GOAL_MS = 200;
/** The larger workspace and a check's copy of it take half of this. */
const NEEDED_GB = 20;

/** Loaded into the daemon. Each signal writes down the longest time since the last for which no timer could run. */
const PROBE = `if (process.argv.includes("--foreground")) {
  const delays = require("node:perf_hooks").monitorEventLoopDelay({ resolution: 5 });
  delays.enable();
  process.on("SIGUSR2", () => {
    require("node:fs").writeFileSync(__dirname + "/stall", String(delays.max / 1e6));
    delays.reset();
  });
}`;

const WORKSPACES = {
  "100,000 files":
    "for d in $(seq 100); do mkdir d$d; seq $d 100 100000 | (cd d$d; split -l 1 -a 3); done",
  "5 GB in 170 files":
    "for n in $(seq 170); do { echo $n; head -c 30000000 /dev/zero; } > big$n; done",
};

async function longestStall(run: string): Promise<number> {
  const desk = new Desk();
  const { bavail, bsize } = statfsSync(desk.dir);
  if (bavail * bsize < NEEDED_GB * 1e9) {
    throw new Error(
      `This row needs ${NEEDED_GB} GB free in ${desk.dir}. Set TMPDIR to such a disk.`,
    );
  }
  desk.write("probe.cjs", PROBE);
  desk.write("script.json", {
    turns: [{ steps: [{ run }, { say: "Done." }] }, { steps: [{ say: "Done." }] }],
  });
  desk.write("suite.json", {
    id: "large",
    script: "script.json",
    limits: { turnTimeout: "10m" },
    turns: [{ prompt: "Fill the workspace." }, { prompt: "Rest." }],
    checks: [{ type: "command", run: "true" }],
  });
  await desk.cli("daemon start", { NODE_OPTIONS: `--require ${join(desk.dir, "probe.cjs")}` });
  try {
    const { pid } = JSON.parse(await desk.cli("daemon status --json"));
    const noteStall = async (): Promise<void> => {
      process.kill(pid, "SIGUSR2");
      await desk.cli("daemon status");
    };
    await noteStall();
    await desk.cli("enqueue --suite suite.json --agent reference --mode scripted --follow");
    await noteStall();
    return Number(readFileSync(join(desk.dir, "stall"), "utf8"));
  } finally {
    await desk.cli("daemon stop");
    await desk.cli("prune --older-than 1s");
  }
}

export async function stalls(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [size, run] of Object.entries(WORKSPACES)) {
    const stall = await longestStall(run);
    rows.push({
      work: `The daemon's longest stall, with ${size}`,
      ours: `${rounded(stall)} ms`,
      baseline: "",
      result: "one session",
      goal: `under ${GOAL_MS} ms`,
      met: stall < GOAL_MS,
    });
  }
  return rows;
}
