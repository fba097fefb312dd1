import { InputError } from "@dhelix-e2e/base";
import { type AgentInstall, amendManifest, type ResumeChanges } from "@dhelix-e2e/core";
import { type PlannedRun, RunFolder, type RunStore } from "@dhelix-e2e/core/run";
import { findSecrets, lackOf } from "@dhelix-e2e/daemon/machine/keys";

/** `run` takes no snapshot, and new sessions would be reported under the version that the run began with. */
async function requireUnchanged(agent: AgentInstall, runId: string): Promise<AgentInstall> {
  const { agentCatalog } = await import("@dhelix-e2e/agents");
  const now = await agentCatalog.relocate(agent, { env: process.env, cwd: process.cwd() });
  if (now && (now.version === agent.version || agent.adapter === "reference")) return now;
  throw new InputError(
    `Run ${runId} is of ${agent.id} ${agent.version}, which ${now ? `is now ${now.version}` : "has been changed or removed"}.`,
    "Put that version back, or begin a new run.",
  );
}

/** A stored run with its secrets found again, ready to be executed. Throws InputError. */
export async function reopenRun(
  store: RunStore,
  runId: string,
  { baseUrl, ...changes }: ResumeChanges & { baseUrl?: string },
): Promise<PlannedRun> {
  const manifest = amendManifest(store.manifest(runId), changes);
  const inputs = store.inputs(runId);
  const folder = new RunFolder(store, runId);
  const hasWorkLeft = manifest.sessions.some(({ id }) => !folder.hasResult(id, changes));
  const names = inputs.secretNames ?? [];
  const { secrets, missing } = findSecrets({ manifest, inputs }, names, baseUrl);
  if (hasWorkLeft && missing.length > 0) throw lackOf(runId, missing);
  for (const [key, agent] of hasWorkLeft ? Object.entries(inputs.agents) : []) {
    inputs.agents[key] = await requireUnchanged(agent, runId);
  }
  return { manifest, inputs, secrets };
}
