/** Ends a queued run's repeats once its comparison is decided. */
import { type RunManifest, summarize, withoutSessions } from "@dhelix-e2e/core";
import { RunFolder } from "@dhelix-e2e/core/run";
import { parseEvent } from "@dhelix-e2e/core/session";
import { DecisionWatch } from "@dhelix-e2e/reports";
import { placementOf } from "../queue/placement.ts";
import type { RunRecords } from "../queue/records.ts";
import type { DaemonContext } from "./context.ts";

/** It is good for one batch, since `resume` may run a session again. */
export function watchDecision(
  { store, site }: DaemonContext,
  records: RunRecords,
  manifest: RunManifest,
): DecisionWatch {
  const folder = new RunFolder(store, manifest.id);
  return new DecisionWatch(manifest, async ({ id }) => {
    const { verdict, held } = await records.session(id);
    if (site.shared) {
      const lines = verdict ? await records.eventLines(id) : undefined;
      return lines && summarize(lines.map((line) => parseEvent(line, `Session ${id} in Redis`)));
    }
    // The private Redis may have forgotten a session, and may still refuse the result of one that is held.
    const hasEnded = verdict !== undefined || (!held && folder.hasResult(id));
    return hasEnded && folder.endOf(id) ? store.summary(manifest.id, id) : undefined;
  });
}

/** For when no session's job is left. Those that the decision made needless leave the run. */
export async function dropSkipped(
  context: DaemonContext,
  records: RunRecords,
  manifest: RunManifest,
): Promise<RunManifest> {
  const { store, site } = context;
  if (!(await watchDecision(context, records, manifest).isDecided())) return manifest;
  const folder = new RunFolder(store, manifest.id);
  const recordOf = await records.sessions();
  const isSkipped = (id: string): boolean =>
    !recordOf(id).verdict && (site.shared !== undefined || !folder.hasResult(id));
  const rest = withoutSessions(manifest, isSkipped);
  // The disk comes first, so that a crash in between leaves this to be done again.
  if (placementOf(store, manifest.id)) {
    const { settings } = store.manifest(manifest.id);
    store.saveManifest({ ...rest, settings });
  }
  await records.replaceManifest(rest);
  return rest;
}
