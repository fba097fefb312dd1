import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/core/atomic-write";
import type { RunState } from "@dhelix-e2e/core/run/store";
import { copyTree } from "@dhelix-e2e/core/workspace/copy";
import { FORMATS, formatNamed } from "./formats.ts";
import { traceRun } from "./observe.ts";

export async function renderReport(state: RunState, formatId: string): Promise<string> {
  return formatNamed(formatId, FORMATS).render(state);
}

/** Writes every report into `folder`. */
export async function writeReports(state: RunState, folder: string): Promise<void> {
  for (const format of FORMATS) writeAtomically(join(folder, format.fileName), await format.render(state));
}

async function fillOutFolder(state: RunState, out: string): Promise<void> {
  const { id, sessions } = state.manifest;
  await writeReports(state, out);
  for (const [at, plan] of sessions.entries()) {
    const dir = state.summaries[at]?.start?.dir;
    // The evidence of a session that ran on another machine stays there.
    if (dir !== undefined && existsSync(dir)) await copyTree(dir, join(out, "sessions", id, plan.id));
  }
}

/** Call once, when a run has finished: exports its span, and fills its `--out` folder with reports and evidence. */
export async function publishRun(state: RunState): Promise<void> {
  const { out } = state.manifest.settings;
  await Promise.all([traceRun(state), out !== undefined && fillOutFolder(state, out)]);
}
