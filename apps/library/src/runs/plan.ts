import { agentCatalog } from "@dhelix-e2e/agents/catalog";
import type { RunRequest } from "@dhelix-e2e/core/run/options/request";
import { type PlannedRun, planRun } from "@dhelix-e2e/core/run/planning/plan";
import type { Warn } from "./hooks.ts";

/** The step that running and queueing share: from a request to a validated, frozen run. Throws InputError. */
export async function planRequest(request: RunRequest, warn: Warn): Promise<PlannedRun> {
  const run = await planRun(request, {
    catalog: agentCatalog,
    env: process.env,
    cwd: process.cwd(),
    warn,
  });
  const { missingAgents } = run.manifest;
  if (missingAgents.length > 0) warn(`Not installed, and left out: ${missingAgents.join(", ")}`);
  return run;
}
