import { agentCatalog } from "@dhelix-e2e/agents";
import { type CalibrationHooks, calibrateRun } from "@dhelix-e2e/audit";
import { stateHome } from "@dhelix-e2e/base";
import {
  cassetteFolders,
  type Estimate,
  estimateRun,
  type PlannedRun,
  planRun,
  type RunRequest,
  RunStore,
  type Warn,
  withFiles,
} from "@dhelix-e2e/core/run";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";

/** The step that running and queueing share: from a request to a validated, frozen run. Throws InputError. */
export async function planRequest(
  request: RunRequest,
  warn: Warn,
  onCalibrate?: CalibrationHooks["onCalibrate"],
): Promise<PlannedRun> {
  const run = await planRun(request, {
    catalog: agentCatalog,
    plugins: builtInPlugins,
    env: process.env,
    cwd: process.cwd(),
    warn,
  });
  const { missingAgents } = run.manifest;
  if (missingAgents.length > 0) warn(`Not installed, and left out: ${missingAgents.join(", ")}`);
  if (!request.dryRun) await calibrateRun(run, { warn, onCalibrate });
  return run;
}

/** What the live sessions of a planned request would cost, from this machine's runs and cassettes. */
export function estimateCost(request: RunRequest, run: PlannedRun): Estimate[] {
  return estimateRun(run, {
    store: new RunStore(stateHome()),
    cassetteFolders: cassetteFolders(withFiles(request).cassettes, process.cwd()),
  });
}
