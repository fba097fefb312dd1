import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  Desk,
  inTurn,
  median,
  REPLAY,
  type Row,
  ratio,
  rounded,
  spread,
  timed,
} from "../measure.ts";

/** Not `maxRSS`, which a process inherits from the one that started it. */
const NOTE_STATUS = `const fs = require("node:fs");
  process.on("exit", () => fs.writeFileSync("peak", fs.readFileSync("/proc/self/status")));`;

function mebibytes(field: string, statusFile: string): number {
  return (
    Number(new RegExp(String.raw`${field}:\s+(\d+)`).exec(readFileSync(statusFile, "utf8"))?.[1]) /
    1024
  );
}

export async function daemonMemory(): Promise<Row[]> {
  const desk = new Desk();
  const samples: number[] = [];
  await desk.withDaemon(async () => {
    const { pid } = JSON.parse(await desk.cli("daemon status --json"));
    for (let hundreds = 0; hundreds < 10; hundreds++) {
      await desk.cli(`enqueue ${REPLAY} --repeat 100 --follow`);
      samples.push(mebibytes("VmRSS", `/proc/${pid}/status`));
    }
  });
  const early = samples[0] ?? 0;
  const late = samples.at(-1) ?? 0;
  return [
    {
      work: "Daemon memory after 1,000 sessions",
      ours: `${rounded(late)} MiB (highest ${rounded(Math.max(...samples))})`,
      baseline: `after 100: ${rounded(early)} MiB`,
      result: `${rounded(late / early)}x`,
      goal: "at most 1.2x, and under 200 MiB",
      met: late / early <= 1.2 && late < 200,
    },
  ];
}

/** A desk with a scripted suite that writes one file in each turn. */
function suiteOfSize(turns: number, startingFiles: number): Desk {
  const desk = new Desk();
  mkdirSync(join(desk.dir, "start"));
  for (let nth = 0; nth < startingFiles; nth++) {
    desk.write(`start/${nth}.txt`, `File ${nth}\n`.repeat(100));
  }
  const names = Array.from({ length: turns }, (_, turn) => `turn${turn}.txt`);
  desk.write("script.json", {
    turns: names.map((path) => ({ steps: [{ write: { path, content: path } }, { say: "Done." }] })),
  });
  desk.write("suite.json", {
    id: "sized",
    script: "script.json",
    fixture: "start",
    checks: [{ type: "command", run: "true" }],
    turns: names.map((path) => ({
      prompt: `Write ${path}.`,
      checks: [{ type: "file_exists", path }],
    })),
  });
  return desk;
}

export async function deskWithRuns(count: number): Promise<Desk> {
  const desk = new Desk();
  await desk.cli(`run ${REPLAY}`);
  const runs = join(desk.state, "runs");
  const [id = ""] = readdirSync(runs);
  const manifest = readFileSync(join(runs, id, "run.json"), "utf8");
  for (let nth = 1; nth < count; nth++) {
    const copy = `${id}${nth}`;
    cpSync(join(runs, id), join(runs, copy), {
      recursive: true,
      filter: (path) => !/workspace|objects/.test(path),
    });
    writeFileSync(join(runs, copy, "run.json"), manifest.replaceAll(id, copy));
  }
  return desk;
}

async function tenfold(
  work: string,
  desks: { usual: Desk; large: Desk },
  command: string,
  most: number,
): Promise<Row> {
  const memory = { usual: [] as number[], large: [] as number[] };
  const sample = (size: "usual" | "large") => async (): Promise<number> => {
    const desk = desks[size];
    desk.write("peak.cjs", NOTE_STATUS);
    const time = await timed(() => desk.cli(command, { NODE_OPTIONS: "--require ./peak.cjs" }));
    memory[size].push(mebibytes("VmHWM", join(desk.dir, "peak")));
    return time;
  };
  const { usual, large } = await inTurn(5, { usual: sample("usual"), large: sample("large") });
  const growth = [ratio(large, usual), ratio(memory.large, memory.usual)];
  return {
    work,
    ours: `${spread(large, "ms")}, ${rounded(median(memory.large))} MiB`,
    baseline: `a tenth of that: ${spread(usual, "ms")}, ${rounded(median(memory.usual))} MiB`,
    result: `${growth[0]}x the time, ${growth[1]}x the memory`,
    goal: `at most ${most}x`,
    met: growth.every((factor) => factor <= most),
  };
}

export async function scaling(): Promise<Row[]> {
  const run = "run --suite suite.json --agent reference --mode scripted";
  return [
    await tenfold("100 turns", { usual: suiteOfSize(10, 0), large: suiteOfSize(100, 0) }, run, 10),
    await tenfold(
      "4,000 workspace files",
      { usual: suiteOfSize(10, 400), large: suiteOfSize(10, 4000) },
      run,
      10,
    ),
    await tenfold(
      "`status` with 1,000 stored runs",
      { usual: await deskWithRuns(100), large: await deskWithRuns(1000) },
      "status",
      1.25,
    ),
  ];
}
