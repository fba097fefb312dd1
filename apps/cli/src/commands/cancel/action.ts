import { InputError } from "@dhelix-e2e/base/errors";
import { RunFolder } from "@dhelix-e2e/core/run/store/run-folder";
import { Site } from "@dhelix-e2e/daemon/machine/site";
import { until } from "@dhelix-e2e/daemon/machine/waiting";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { hasEnded, type RunReader } from "@dhelix-e2e/daemon/read/reader";
import type { Connection } from "@dhelix-e2e/daemon/redis/connection";
import { say, warn } from "../../output/print.ts";
import { tally } from "../../output/tally.ts";
import { type WhereOptions, withConnection, withRuns } from "../../process/open-run.ts";

const SETTLE_MS = 10_000;

/** Does `work` on the Redis that a queued run belongs to, which may be the private one although --redis was given. */
export function onQueueOf<T>(
  runs: RunDirectory,
  reader: RunReader,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  if (reader.isShared) return work(runs.connection);
  if (reader.placement?.redis === undefined) return withConnection(new Site(runs.store.home, undefined), work);
  throw new InputError(
    `Run ${reader.manifest.id} is queued on ${reader.placement.redis}.`,
    "Name that Redis with --redis.",
  );
}

async function cancelInQueue(connection: Connection, runId: string): Promise<void> {
  const { QueueClient } = await import("@dhelix-e2e/daemon/queue/client");
  await new QueueClient(connection, warn).cancel(runId);
}

export function cancel(reference: string, where: WhereOptions): Promise<void> {
  return withRuns(where, async (runs) => {
    const reader = await runs.open(reference);
    const { id } = reader.manifest;
    const before = await reader.standing();
    if (before.sessions.every(hasEnded)) return say(`Run ${id} had already ended: ${tally(before.sessions).text}.`);

    const folder = new RunFolder(runs.store, id);
    if (reader.placement?.redis !== undefined || (reader.placement && before.phase === "active")) {
      await onQueueOf(runs, reader, (connection) => cancelInQueue(connection, id));
    } else {
      // A `run` process watches for this flag, and a daemon finds it when it next starts.
      folder.raise("cancel");
      if (before.phase === "interrupted") folder.closeAsCancelled();
    }
    await until(SETTLE_MS, async () => (await reader.standing()).sessions.every(hasEnded), 100);
    say(
      `Run ${id} cancelled: ${tally((await reader.standing()).sessions).text}. \`dhelix-e2e resume ${id}\` runs the rest.`,
    );
  });
}
