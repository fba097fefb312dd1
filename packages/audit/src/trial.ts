/** Runs that leave nothing behind: the trial of a suite, and the second run of drills that failed. */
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
import { buildReport, type SessionReport } from "@dhelix-e2e/reports";
import { calibrateRun } from "./calibration/for-run.ts";
import { isError, problemsOf } from "./problems.ts";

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
    suites: [suite],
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
  lookAtEvidence?: (state: RunState) => void,
): Promise<RunState> {
  const store = new RunStore(`${stateHome()}/lint`);
  store.create(planned);
  try {
    const state = await runInProcess(planned, {
      store,
      catalog: agentCatalog,
      plugins,
      signal,
      warn,
      onEvent: () => undefined,
    });
    if (!signal.aborted) lookAtEvidence?.(state);
    return state;
  } finally {
    await store.remove(planned.manifest.id);
  }
}

const errorsOf = (session: SessionReport): string[] =>
  problemsOf(session)
    .filter(isError)
    .map(({ id }) => id);

/** Runs these drills once more, and notes in the run's manifest which of their errors did not come again. */
export async function runAgain(
  failed: readonly SessionReport[],
  planned: PlannedRun,
  { manifest }: RunState,
  hooks: Omit<RunHooks, "onEvent">,
): Promise<void> {
  const sessions = manifest.sessions.filter((plan) => failed.some(({ id }) => id === plan.id));
  const second = buildReport(
    await tryRun({ ...planned, manifest: { ...manifest, sessions } }, hooks),
  );
  for (const [at, plan] of sessions.entries()) {
    const first = failed.find(({ id }) => id === plan.id);
    const again = second.sessions[at];
    if (!first || !again || !plan.drill) continue;
    // A session that errored or was cancelled says nothing about the first.
    const isTelling = ["passed", "failed", "unverified"].includes(again.verdict);
    const unsteady = isTelling ? errorsOf(first).filter((id) => !errorsOf(again).includes(id)) : [];
    plan.drill = { ...plan.drill, secondRun: { verdict: again.verdict, unsteady } };
  }
}
