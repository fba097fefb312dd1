import { makeImage } from "../../test/support/image.ts";
import { leaveOnly } from "../../test/support/layers.ts";
import { Desk, inTurn, median, type Row, rounded, spread, timed } from "../measure.ts";

const GOAL_SECONDS = 1;
const RUN = "run --suite suite.json --agent reference --mode scripted --sandbox required";

/** One session with a command check, so two containers. The round that is thrown away unpacks the image. */
async function addedByImage(means: string): Promise<Row> {
  const desk = new Desk();
  const image = makeImage(desk.dir);
  const env = { PATH: `${leaveOnly(means, desk.dir)}:${process.env.PATH}` };
  desk.write("suite.json", {
    id: "small",
    turns: [{ prompt: "Write a note.", steps: [{ run: "echo hello > note" }, { say: "Done." }] }],
    checks: [{ type: "command", run: "cat note" }],
  });
  const seconds = async (line: string): Promise<number> =>
    (await timed(() => desk.cli(line, env))) / 1000;
  const { inImage, onHost } = await inTurn(7, {
    inImage: () => seconds(`${RUN} --image ${image}`),
    onHost: () => seconds(RUN),
  });
  const added = median(inImage) - median(onHost);
  return {
    work: `One session in a warm image, with ${means}, whole process`,
    ours: spread(inImage, "s"),
    baseline: `on the host: ${spread(onHost, "s")}`,
    result: `adds ${rounded(added)} s`,
    goal: `under ${GOAL_SECONDS} s`,
    met: added < GOAL_SECONDS,
  };
}

export async function warmImage(): Promise<Row[]> {
  return [await addedByImage("bubblewrap's overlays"), await addedByImage("util-linux's overlays")];
}
