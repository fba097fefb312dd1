import type { RunState } from "@dhelix-e2e/core";
import type { PlannedRun, RunHooks } from "@dhelix-e2e/core/run";
import { buildReport, isError, problemsOf, type SessionReport } from "@dhelix-e2e/reports";
import { tryRun } from "./trial.ts";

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
