import { readFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { join } from "node:path";
import { shipped } from "../../packages/base/src/locations.ts";
import { Desk, median, REPLAY, type Row, rounded, spread, timed } from "../measure.ts";

const ROUNDS = 3;
const REPLAYS = 100;
const QUICK_SPEED_UP = 5;

/** What the auditor's `request` calls. What the rules do at the end of a turn is next to nothing. */
const AUDITOR_METHODS = new Set(["refusals", "judge"]);

interface Sample {
  seconds: number;
  cases: number;
}

async function sampled(desk: Desk, line: string, rounds: number): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (let round = 0; round < rounds; round++) {
    let page = "";
    const milliseconds = await timed(async () => {
      page = await desk.cli(line);
    });
    const cases = /^([\d,]+) cases in /m.exec(page)?.[1];
    if (!cases) throw new Error(`The page of "${line}" gives no number of cases.`);
    samples.push({ seconds: milliseconds / 1000, cases: Number(cases.replaceAll(",", "")) });
  }
  return samples;
}

const secondsOf = (samples: readonly Sample[]): number[] => samples.map(({ seconds }) => seconds);

function auditRow(work: string, samples: readonly Sample[], most: number): Row {
  const count = median(samples.map(({ cases }) => cases));
  const rate = median(samples.map(({ cases, seconds }) => cases / seconds));
  return {
    work,
    ours: spread(secondsOf(samples), "s"),
    baseline: "",
    result: `${count} cases, ${rounded(rate)} cases a second`,
    goal: `under ${rounded(most)} s`,
    met: median(secondsOf(samples)) < most,
  };
}

/** The rows of a whole audit and of a quick one. Each has a desk of its own, so that neither calibrates for the other. */
async function auditRows(
  agent: string,
  line: string,
  rounds: number,
  most: number,
): Promise<Row[]> {
  const whole = await sampled(new Desk(), line, rounds);
  const quick = await sampled(new Desk(), `${line} --quick`, rounds);
  const share = median(secondsOf(whole)) / QUICK_SPEED_UP;
  return [
    auditRow(`A whole audit of ${agent}`, whole, most),
    { ...auditRow(`A quick audit of ${agent}`, quick, share), baseline: "a fifth of the whole" },
  ];
}

/** dhelix has bugs, so its audit writes a baseline in order to exit with 0. */
export async function wholeAudits(): Promise<Row[]> {
  const rows = await auditRows("the reference agent", "audit --agent reference", ROUNDS, 45);
  const checkout = process.env.BENCH_DHELIX;
  if (!checkout) {
    const result = "not measured: set BENCH_DHELIX to a built checkout";
    return [...rows, { work: "A whole audit of dhelix", ours: "", baseline: "", result }];
  }
  const line = `audit --agent-path ${checkout} --baseline known.json --update-baseline`;
  return [...rows, ...(await auditRows("dhelix", line, 1, 300))];
}

function millisecondsInRules({ nodes, samples = [], timeDeltas = [] }: Profiler.Profile): number {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const inside = new Set(
    nodes
      .filter(({ callFrame }) => callFrame.functionName === "request")
      .flatMap(({ children = [] }) => children.flatMap((id) => byId.get(id) ?? []))
      .filter(({ callFrame }) => AUDITOR_METHODS.has(callFrame.functionName)),
  );
  if (inside.size === 0) throw new Error("The profile holds no call of the auditor.");
  // A set's iterator also visits what is added meanwhile.
  for (const { children = [] } of inside) {
    for (const id of children) inside.add(byId.get(id) as Profiler.ProfileNode);
  }
  const ids = new Set([...inside].map(({ id }) => id));
  return samples.reduce((sum, id, at) => sum + (ids.has(id) ? (timeDeltas[at] ?? 0) : 0), 0) / 1000;
}

/** The rules cannot be switched off, so their time is read from a profile of the real command. */
export async function rulesOverhead(): Promise<Row[]> {
  const desk = new Desk();
  const profiling = [
    "--cpu-prof",
    "--cpu-prof-name=run.cpuprofile",
    shipped("bin", "dhelix-e2e.mjs"),
  ];
  const command = `run ${REPLAY} --sandbox required --repeat ${REPLAYS}`.split(" ");
  const wholeMs = await timed(() => desk.node([...profiling, ...command]));
  const rulesMs = millisecondsInRules(
    JSON.parse(readFileSync(join(desk.dir, "run.cpuprofile"), "utf8")),
  );
  const percent = rounded((100 * rulesMs) / (wholeMs - rulesMs));
  return [
    {
      work: `The rules, in ${REPLAYS} replays`,
      ours: `${rounded(rulesMs)} ms`,
      baseline: `the whole command: ${rounded(wholeMs / 1000)} s`,
      result: `${percent}% added`,
      goal: "under 5%",
      met: percent < 5,
    },
  ];
}
