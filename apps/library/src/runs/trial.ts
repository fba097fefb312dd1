import { agentCatalog } from "@dhelix-e2e/agents/catalog";
import { stateHome } from "@dhelix-e2e/base/locations";
import type { Suite } from "@dhelix-e2e/core/domain/suite";
import { emptySummary, type SessionSummary } from "@dhelix-e2e/core/domain/summary";
import { runInProcess } from "@dhelix-e2e/core/run/in-process";
import type { RunRequest } from "@dhelix-e2e/core/run/options/request";
import { planRun } from "@dhelix-e2e/core/run/planning/plan";
import { RunStore } from "@dhelix-e2e/core/run/store/store";
import type { RunHooks } from "./hooks.ts";

export interface TrialOptions extends Pick<RunRequest, "agentPath" | "sandbox"> {
  agent: string;
}

/** Plays a suite's script in a store of its own, so that no trial ever becomes the `last` run. */
export async function trySuite(
  suite: Suite,
  { agent, agentPath, sandbox }: TrialOptions,
  { signal, warn }: Omit<RunHooks, "onEvent">,
): Promise<SessionSummary> {
  const request: RunRequest = {
    agents: [agent],
    agentPath,
    sandbox,
    mode: "scripted",
    allowUnverified: true,
  };
  const planned = await planRun(request, {
    catalog: agentCatalog,
    env: process.env,
    cwd: process.cwd(),
    suites: [suite],
  });
  const store = new RunStore(`${stateHome()}/lint`);
  store.create(planned);
  try {
    const { summaries } = await runInProcess(planned, {
      store,
      catalog: agentCatalog,
      signal,
      warn,
      onEvent: () => undefined,
    });
    signal.throwIfAborted();
    return summaries[0] ?? emptySummary();
  } finally {
    await store.remove(planned.manifest.id);
  }
}
