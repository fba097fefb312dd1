import type { RunState } from "@dhelix-e2e/core/domain/manifest";
import type { RunHooks } from "@dhelix-e2e/core/run/hooks";
import type { PlannedRun } from "@dhelix-e2e/core/run/planning/plan";
import { buildReport } from "@dhelix-e2e/reports/build/report";
import type { SessionReport } from "@dhelix-e2e/reports/model/schema";
import { isError, problemsOf } from "./problems.ts";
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
