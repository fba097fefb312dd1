import { InputError } from "@dhelix-e2e/base/errors";
import { amendManifest, type ResumeChanges } from "@dhelix-e2e/core/domain/resume";
import type { PlannedRun } from "@dhelix-e2e/core/run/planning/plan";
import { RunFolder } from "@dhelix-e2e/core/run/store/run-folder";
import type { RunStore } from "@dhelix-e2e/core/run/store/store";
import { findSecrets } from "@dhelix-e2e/daemon/machine/keys";

/** A stored run with its secrets found again, ready to be executed. Throws InputError. */
export function reopenRun(
  store: RunStore,
  runId: string,
  { baseUrl, ...changes }: ResumeChanges & { baseUrl?: string },
): PlannedRun {
  const manifest = amendManifest(store.manifest(runId), changes);
  const inputs = store.inputs(runId);
  const folder = new RunFolder(store, runId);
  const hasWorkLeft = manifest.sessions.some(({ id }) => !folder.hasResult(id, changes));
  const { secrets, missing } = findSecrets(
    { manifest, inputs },
    inputs.secretNames ?? [],
    process.env,
    baseUrl,
  );
  if (hasWorkLeft && missing.length > 0) {
    throw new InputError(
      `Run ${runId} needs ${missing.join(" and ")}.`,
      "Set it in the environment or in .env.",
    );
  }
  return { manifest, inputs, secrets };
}
