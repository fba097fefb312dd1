import { Desk, inTurn, REPLAY, type Row, ratio, spread, timed } from "../measure.ts";

export async function startUp(): Promise<Row[]> {
  const desk = new Desk();
  const { node, help, status } = await desk.withDaemon(async () => {
    await desk.cli(`enqueue ${REPLAY} --follow`);
    return inTurn(21, {
      node: () => timed(() => desk.node(["-e", "0"])),
      help: () => timed(() => desk.cli("--help")),
      status: () => timed(() => desk.cli("status")),
    });
  });
  const row = (work: string, samples: number[], most: number): Row => ({
    work,
    ours: spread(samples, "ms"),
    baseline: `\`node -e 0\`: ${spread(node, "ms")}`,
    result: `${ratio(samples, node)}x`,
    goal: `at most ${most}x`,
    met: ratio(samples, node) <= most,
  });
  return [row("`--help`", help, 3), row("`status`, with a daemon", status, 6)];
}
