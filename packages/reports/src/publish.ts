import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base/atomic-write";
import type { RunState } from "@dhelix-e2e/core/domain/manifest";
import { SecretMasker } from "@dhelix-e2e/fixtures/redact";
import { exportTree } from "@dhelix-e2e/sandbox/workspace/copy";
import { FORMATS, formatNamed } from "./formats.ts";

export async function renderReport(state: RunState, formatId: string): Promise<string> {
  return formatNamed(formatId, FORMATS).render(state);
}

/** Writes every report into `folder`. */
export async function writeReports(state: RunState, folder: string): Promise<void> {
  for (const format of FORMATS) {
    if (format.fileName) writeAtomically(join(folder, format.fileName), await format.render(state));
  }
}

/** Fills a finished run's `--out` folder, if it has one, with its reports and a copy of its evidence. */
export async function publishRun(state: RunState): Promise<void> {
  const {
    id,
    sessions,
    settings: { out },
  } = state.manifest;
  if (out === undefined) return;
  await writeReports(state, out);
  for (const [at, plan] of sessions.entries()) {
    const dir = state.summaries[at]?.start?.dir;
    // The evidence of a session that ran on another machine stays there.
    if (dir !== undefined && existsSync(dir)) {
      await exportTree(dir, join(out, "sessions", id, plan.id), new SecretMasker());
    }
  }
}
