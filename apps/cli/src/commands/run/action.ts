import { agentCatalog } from "@dhelix-e2e/agents/catalog";
import { stateHome } from "@dhelix-e2e/base/locations";
import { EXIT, exitCodeOf, runVerdict } from "@dhelix-e2e/core/domain/outcome";
import { runInProcess } from "@dhelix-e2e/core/run/in-process";
import type { PlannedRun } from "@dhelix-e2e/core/run/planning/plan";
import { RunFolder } from "@dhelix-e2e/core/run/store/run-folder";
import { RunStore } from "@dhelix-e2e/core/run/store/store";
import { observeRun, traceRun } from "@dhelix-e2e/reports/observe";
import { publishRun, renderReport } from "@dhelix-e2e/reports/publish";
import type { SelectionOptions } from "../../flags/selection.ts";
import { printDryRun } from "../../output/dry-run.ts";
import { say, warn } from "../../output/print.ts";
import { interruptSignal } from "../../process/interrupt.ts";
import { planFromOptions } from "../../process/plan.ts";
import { ProgressView } from "../../progress/view.ts";

export async function run({ json, ...selection }: SelectionOptions & { json?: boolean }): Promise<void> {
  const planned = await planFromOptions(selection);
  if (selection.dryRun) return printDryRun(planned, json);
  const store = new RunStore(stateHome());
  store.create(planned);
  new RunFolder(store, planned.manifest.id).own();
  await runStored(planned, store, json);
}

/** Runs the sessions that have no result, and prints the report. */
export async function runStored(planned: PlannedRun, store: RunStore, json: boolean | undefined): Promise<void> {
  const signal = interruptSignal();

  const view = await ProgressView.open(planned.manifest);
  const observe = observeRun(planned.manifest.id, store);
  const state = await runInProcess(planned, {
    store,
    catalog: agentCatalog,
    signal,
    warn,
    onEvent(plan, event) {
      view.show(plan, event);
      observe(plan, event);
    },
  });
  view.close();

  process.stdout.write(await renderReport(state, json ? "json" : "md"));
  await Promise.all([publishRun(state), traceRun(state.manifest, runVerdict(state))]);
  if (signal.aborted) say(`Interrupted. \`dhelix-e2e resume ${planned.manifest.id}\` runs the rest.`);
  process.exitCode = signal.aborted ? EXIT.interrupted : exitCodeOf(state);
}
