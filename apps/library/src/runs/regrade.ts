import { resolve } from "node:path";
import { stateHome } from "@dhelix-e2e/base";
import type { RunState } from "@dhelix-e2e/core";
import {
  type RegradeRequest,
  RunStore,
  regradeRun,
  requireOutputFolder,
} from "@dhelix-e2e/core/run";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { publishRun } from "@dhelix-e2e/reports";
import { openRun } from "./open.ts";

/**
 * Grades a stored run's evidence again, as a new run. `onResult` hears of both before the `out` folder is written, so
 * that a failure there loses nothing. Throws InputError.
 */
export async function regradeStoredRun(
  reference: string,
  request: Omit<RegradeRequest, "plugins">,
  onResult: (before: RunState, after: RunState) => Promise<void>,
): Promise<RunState> {
  const before = await openRun(reference, {});
  const out = request.out && resolve(request.out);
  if (out) requireOutputFolder("--out", out);
  const store = new RunStore(stateHome());
  const after = await regradeRun(before, store, { ...request, out, plugins: builtInPlugins });
  await onResult(before, after);
  await publishRun(after, store.inputs(after.manifest.id), builtInPlugins);
  return after;
}
