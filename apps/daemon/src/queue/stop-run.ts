import { CANCELLED } from "@dhelix-e2e/core/run";
import type { Jobs } from "./jobs.ts";
import type { RunRecords } from "./records.ts";

/** Cancels a run's sessions that have no result. Workers stop those that they hold, unless `force` takes them away. */
export async function stopRun(
  records: RunRecords,
  jobs: Jobs,
  reason: string,
  force = false,
): Promise<void> {
  await records.mark("stop", reason);
  const [head, { sessions }, recordOf] = await Promise.all([
    records.head(),
    records.manifest(),
    records.sessions(),
  ]);
  if (!head) return;
  const ids = sessions.map(({ id }) => id);
  const closing = { ...CANCELLED, message: head.stop ?? reason };
  await Promise.all(
    ids.filter((id) => !recordOf(id).verdict).map((id) => records.close(id, closing, force)),
  );
  await jobs.removeSessions(records.runId, head, ids);
}
