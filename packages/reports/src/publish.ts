import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/core/atomic-write";
import { unknownName } from "@dhelix-e2e/core/input/suggest";
import type { RunState } from "@dhelix-e2e/core/run/store";
import { copyTree } from "@dhelix-e2e/core/workspace/copy";
import { FORMATS } from "./formats.ts";

export async function renderReport(state: RunState, formatId: string): Promise<string> {
  const format = FORMATS.find(({ id }) => id === formatId);
  if (format) return format.render(state);
  throw unknownName(
    "format",
    formatId,
    FORMATS.map(({ id }) => id),
  );
}

/** Writes every report into `folder`. */
export async function writeReports(state: RunState, folder: string): Promise<void> {
  for (const format of FORMATS) writeAtomically(join(folder, format.fileName), await format.render(state));
}

/** Fills a finished run's `--out` folder, if it has one, with its reports and a copy of its evidence. */
export async function publishRun(state: RunState): Promise<void> {
  const { id, settings, sessions } = state.manifest;
  if (settings.out === undefined) return;
  await writeReports(state, settings.out);
  for (const [at, plan] of sessions.entries()) {
    const dir = state.summaries[at]?.start?.dir;
    if (dir !== undefined) await copyTree(dir, join(settings.out, "sessions", id, plan.id));
  }
}
