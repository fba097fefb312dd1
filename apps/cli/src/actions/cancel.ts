import { until } from "@dhelix-e2e/base";
import { RunFolder } from "@dhelix-e2e/core/run";
import { releaseReserveIfFull } from "@dhelix-e2e/daemon/machine/reserve";
import { hasEnded, tally } from "@dhelix-e2e/daemon/read/reader";
import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { onQueueOf } from "@dhelix-e2e/library/runs/queue";
import { say, warn } from "../output/print.ts";

const SETTLE_MS = 10_000;
const POLL_MS = 100;

export function cancel(reference: string, where: WhereOptions): Promise<void> {
  return withRuns(where, async (runs) => {
    const reader = await runs.open(reference);
    const { id } = reader.manifest;
    const { phase, sessions } = await reader.standing();
    if (sessions.every(hasEnded))
      return say(`Run ${id} had already ended: ${tally(sessions).text}.`);

    releaseReserveIfFull(runs.site.home);
    if (reader.placement?.redis !== undefined || (reader.placement && phase === "active")) {
      await onQueueOf(runs, reader, warn, (client) => client.cancel(id));
    } else {
      // A `run` process watches for this flag, and a daemon finds it when it next starts.
      const folder = new RunFolder(runs.store, id);
      folder.raise("cancel");
      if (phase === "interrupted") folder.closeAsCancelled();
    }
    await until(SETTLE_MS, async () => (await reader.standing()).sessions.every(hasEnded), POLL_MS);
    const { text } = tally((await reader.standing()).sessions);
    say(`Run ${id} cancelled: ${text}. \`dhelix-e2e resume ${id}\` runs the rest.`);
  });
}
