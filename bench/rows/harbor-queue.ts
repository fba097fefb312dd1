import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { harborTask } from "../../test/support/harbor.ts";
import { makeImage } from "../../test/support/image.ts";
import { Desk, inTurn, median, type Row, spread, timed } from "../measure.ts";

const TASKS = 500;
const REPEATS = 5;
const GOAL_SECONDS = 10;
const TEST_DATA_BYTES = 50_000;

/** Each round starts a daemon and its Redis, outside the time that is taken. */
export async function queueTasks(): Promise<Row[]> {
  const desk = new Desk();
  for (let task = 0; task < TASKS; task++) {
    const data = `${task}\n`.repeat(TEST_DATA_BYTES).slice(0, TEST_DATA_BYTES);
    for (const [path, text] of Object.entries(
      harborTask(`tasks/t${task}`, { "tests/data": data }),
    )) {
      mkdirSync(dirname(join(desk.dir, path)), { recursive: true });
      desk.write(path, text);
    }
  }
  const plan = { suites: ["./tasks"], agents: ["reference"], mode: "scripted", repeat: REPEATS };
  desk.write("plan.json", { ...plan, baseImages: [`tiny=${makeImage(desk.dir)}`] });
  const { queued } = await inTurn(3, {
    queued: () =>
      desk.withDaemon(async () => {
        const ms = await timed(() => desk.cli("enqueue --plan plan.json"));
        await desk.cli("cancel last");
        return ms / 1000;
      }),
  });
  return [
    {
      work: `Queue ${TASKS} Harbor tasks of ${TEST_DATA_BYTES / 1000} kB, with ${REPEATS} repeats`,
      ours: spread(queued, "s"),
      baseline: "",
      result: `${TASKS * REPEATS} sessions`,
      goal: `under ${GOAL_SECONDS} s`,
      met: median(queued) < GOAL_SECONDS,
    },
  ];
}
