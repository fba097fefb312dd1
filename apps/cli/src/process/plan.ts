import { agentCatalog } from "@dhelix-e2e/agents/catalog";
import { type PlannedRun, planRun } from "@dhelix-e2e/core/run/planning/plan";
import { type SelectionOptions, toRequest } from "../flags/selection.ts";

/** The step that `run` and `enqueue` share: from flags to a validated, frozen run. */
export async function planFromOptions(options: SelectionOptions): Promise<PlannedRun> {
  const run = await planRun(toRequest(options), {
    catalog: agentCatalog,
    env: process.env,
    cwd: process.cwd(),
    warn: (message) => process.stderr.write(`warning: ${message}\n`),
  });
  const { missingAgents } = run.manifest;
  if (missingAgents.length > 0) process.stderr.write(`Not installed, and left out: ${missingAgents.join(", ")}\n`);
  return run;
}
