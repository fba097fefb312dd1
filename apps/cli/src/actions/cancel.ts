import { hasEnded, tally } from "@dhelix-e2e/daemon/read/reader";
import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { cancelRun } from "@dhelix-e2e/library/runs/queue";
import { say, warn } from "../output/print.ts";

export function cancel(reference: string, where: WhereOptions): Promise<void> {
  return withRuns(where, async (runs) => {
    const reader = await runs.open(reference);
    const { id } = reader.manifest;
    const before = await reader.standing();
    if (before.sessions.every(hasEnded)) {
      return say(`Run ${id} had already ended: ${tally(before.sessions).text}.`);
    }

    const after = await cancelRun(runs, reader, warn);
    say(
      `Run ${id} cancelled: ${tally(after.sessions).text}. \`dhelix-e2e resume ${id}\` runs the rest.`,
    );
  });
}
