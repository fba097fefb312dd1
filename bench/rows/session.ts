import { pathToFileURL } from "node:url";
import { shipped } from "../../packages/base/src/locations.ts";
import { Desk, inTurn, type Row, ratio, spread, timed } from "../measure.ts";

const LATER_SESSIONS = 10;
const TURN = {
  prompt: "Write a.txt.",
  steps: [{ write: { path: "a.txt", content: "a" } }, { say: "Done." }],
  checks: [{ type: "file_exists", path: "a.txt" }],
};

/** Prints the milliseconds of each session. */
const TEST = `import { openSession } from "${pathToFileURL(shipped("dist", "test.js"))}";
for (let left = Number(process.argv[2]); left > 0; left--) {
  const startedAt = performance.now();
  const session = await openSession({ agent: "reference" });
  await session.send(${JSON.stringify(TURN)});
  await session.close();
  console.log(performance.now() - startedAt);
}`;

export async function openSendClose(): Promise<Row[]> {
  const desk = new Desk();
  desk.write("test.mjs", TEST);
  desk.write("suite.json", { id: "one-turn", turns: [TURN] });
  const { test, run } = await inTurn(7, {
    test: () => timed(() => desk.node(["test.mjs", "1"])),
    run: () => timed(() => desk.cli("run --suite suite.json --agent reference --mode scripted")),
  });
  const printed = await desk.node(["test.mjs", `${1 + LATER_SESSIONS}`]);
  const later = printed.trim().split("\n").slice(1).map(Number);
  const row = (work: string, samples: number[]): Row => ({
    work,
    ours: spread(samples, "ms"),
    baseline: `\`run\` of the same turn: ${spread(run, "ms")}`,
    result: `${ratio(samples, run)}x`,
  });
  return [
    row("`openSession`, one turn and `close`, whole process", test),
    row("The same, for each later session of that process", later),
  ];
}
