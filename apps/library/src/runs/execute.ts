import { agentCatalog } from "@dhelix-e2e/agents";
import { InputError, stateHome } from "@dhelix-e2e/base";
import type { ResumeChanges, RunState, SessionPlan, SessionSummary } from "@dhelix-e2e/core";
import {
  guardSessions,
  type PlannedRun,
  RunFolder,
  type RunHooks,
  RunStore,
  requireFitMachine,
  runInProcess,
} from "@dhelix-e2e/core/run";
import type { TurnSource } from "@dhelix-e2e/core/session";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { DecisionWatch, observeRun, outcomeOfRun, publishRun, traceRun } from "@dhelix-e2e/reports";
import { type RememberHooks, rememberRun } from "./remember.ts";

export interface ExecuteHooks extends RunHooks, RememberHooks {
  /** For a stored run that is resumed. `planned` must already hold them. */
  changes?: ResumeChanges;
  /** For a run of one session, whose suite has no turns yet. */
  turnSource?: TurnSource;
  /** Hears each session's result, and returns the sessions that it has added to `planned` for it. */
  followUp?(plan: SessionPlan, summary: SessionSummary): SessionPlan[];
  /** Hears the result before the `out` folder is written, so that a failure there loses nothing. */
  onResult?(state: RunState): Promise<void>;
}

/** Runs, in this process, the sessions of a run that have no result. A new run is stored first. */
export async function executeRun(planned: PlannedRun, hooks: ExecuteHooks): Promise<RunState> {
  const { warn, changes } = hooks;
  const { manifest, inputs } = planned;
  const { id, sessions, settings } = manifest;
  const store = new RunStore(stateHome());
  if (!store.has(id)) store.create(planned);
  const folder = new RunFolder(store, id);
  if (!folder.own()) {
    throw new InputError(
      `Run ${id} is still being run, by process ${folder.owner()?.pid}.`,
      `Watch it with \`dhelix-e2e tail ${id}\`.`,
    );
  }
  try {
    if (changes) {
      const left = sessions.filter((plan) => !folder.hasResult(plan.id, changes));
      const plugins = builtInPlugins.with(inputs.plugins);
      await guardSessions(left, inputs, settings);
      await requireFitMachine(left, Object.values(inputs.suites), settings, plugins, warn);
      store.saveManifest(manifest);
    }
    const decision = new DecisionWatch(
      manifest,
      async (plan) => folder.endOf(plan.id) && store.summary(id, plan.id),
    );
    const observe = observeRun(id, store, warn);
    const state = await runInProcess(planned, {
      ...hooks,
      store,
      isDecided: () => decision.isDecided(),
      catalog: agentCatalog,
      plugins: builtInPlugins,
      onEvent(session, event) {
        hooks.onEvent(session, event);
        observe(session, event);
      },
    });
    if (manifest.asked?.command === "run") rememberRun(planned, state, hooks);
    await hooks.onResult?.(state);
    await Promise.all([
      publishRun(state, inputs, builtInPlugins),
      traceRun(state.manifest, outcomeOfRun(state).verdict, warn),
    ]);
    return state;
  } finally {
    folder.release();
  }
}
