import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { whyNoContainer } from "../../packages/sandbox/src/entries/container.ts";
import { harborTask } from "../../test/support/harbor.ts";
import { makeImage } from "../../test/support/image.ts";
import { Desk, inTurn, median, type Row, spread, timed } from "../measure.ts";

const GOAL_SECONDS = 1;

/** The task's own scripts take a few milliseconds. The round that is thrown away builds the image and proves the grader. */
export async function warmTask(): Promise<Row[]> {
  const work = "One Harbor task in a warm image, with the agent and the verifier, whole process";
  const whyNot = await whyNoContainer(process.env.PATH);
  if (whyNot)
    return [{ work, ours: "not measured", baseline: "", result: whyNot.replace("\n", " ") }];
  const desk = new Desk();
  for (const [path, text] of Object.entries(harborTask("task"))) {
    mkdirSync(dirname(join(desk.dir, path)), { recursive: true });
    desk.write(path, text);
  }
  const run = `run --suite task --agent reference --mode scripted --base-image tiny=${makeImage(desk.dir)}`;
  const { whole } = await inTurn(7, {
    whole: async () => (await timed(() => desk.cli(run))) / 1000,
  });
  return [
    {
      work,
      ours: spread(whole, "s"),
      baseline: "",
      result: "",
      goal: `under ${GOAL_SECONDS} s`,
      met: median(whole) < GOAL_SECONDS,
    },
  ];
}
