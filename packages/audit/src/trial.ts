import { agentCatalog } from "@dhelix-e2e/agents";
import { stateHome } from "@dhelix-e2e/base";
import {
  CORE_ONLY,
  emptySummary,
  type Plugins,
  type RunState,
  type SessionSummary,
  type Suite,
} from "@dhelix-e2e/core";
import {
  type PlannedRun,
  planRun,
  type RunHooks,
  type RunRequest,
  RunStore,
  runInProcess,
} from "@dhelix-e2e/core/run";
import { calibrateRun } from "./calibration/for-run.ts";

export interface TrialOptions extends Pick<RunRequest, "agentPath" | "sandbox"> {
  agent?: string;
  /** The built-in ones, for a suite that needs more than core's checks. */
  plugins?: Plugins;
}

function defaultAgent({ agents = [] }: Suite): string {
  return agents.includes("reference") ? "reference" : (agents[0] ?? "reference");
}

export function planTrial(
  suite: Suite,
  { agent = defaultAgent(suite), agentPath, sandbox, plugins = CORE_ONLY }: TrialOptions,
): Promise<PlannedRun> {
  const request: RunRequest = {
    // A suite that is named is refused, not skipped, if it is not for the agent.
    suites: [suite.selector],
    agents: [agent],
    agentPath,
    sandbox,
    mode: "scripted",
    allowUnverified: true,
  };
  return planRun(request, {
    catalog: agentCatalog,
    plugins,
    env: process.env,
    cwd: process.cwd(),
    // A trial asks how the suite fares, whatever is expected of it.
    suites: [{ ...suite, knownFailure: undefined }],
  });
}

/** Plays a suite's script as a trial. */
export async function trySuite(
  suite: Suite,
  options: TrialOptions,
  { signal, warn }: Omit<RunHooks, "onEvent">,
): Promise<SessionSummary> {
  const planned = await planTrial(suite, options);
  await calibrateRun(planned, { warn, onCalibrate: () => signal });
  const { summaries } = await tryRun(planned, { signal, warn, plugins: options.plugins });
  signal.throwIfAborted();
  return summaries[0] ?? emptySummary();
}

/** Runs in a store of its own, so that no trial ever becomes the `last` run, and leaves nothing behind. */
export async function tryRun(
  planned: PlannedRun,
  { signal, warn, plugins = CORE_ONLY }: Omit<RunHooks, "onEvent"> & Pick<TrialOptions, "plugins">,
): Promise<RunState> {
  const store = new RunStore(`${stateHome()}/lint`);
  store.create(planned);
  try {
    return await runInProcess(planned, {
      store,
      catalog: agentCatalog,
      plugins,
      signal,
      warn,
      onEvent: () => undefined,
    });
  } finally {
    await store.remove(planned.manifest.id);
  }
}
