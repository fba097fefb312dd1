import { type AgentInstall, EXIT, exitCodeOf, type ResumeChanges } from "@dhelix-e2e/core";
import type { PlannedRun } from "@dhelix-e2e/core/run";
import { executeRun } from "@dhelix-e2e/library/runs/execute";
import { planRequest } from "@dhelix-e2e/library/runs/plan";
import { toProjectRequest } from "../flags/project.ts";
import type { SelectionFlags } from "../flags/selection.ts";
import { printReport } from "../output/document.ts";
import { printDryRun } from "../output/dry-run.ts";
import { say, warn } from "../output/print.ts";
import { interruptSignal } from "../process/interrupt.ts";
import { detailFor, ProgressView } from "../progress/view.ts";

export async function run(flags: SelectionFlags & { json?: boolean }): Promise<void> {
  const request = toProjectRequest(flags);
  let signal: AbortSignal | undefined;
  const onCalibrate = ({ id }: AgentInstall): AbortSignal => {
    signal ??= interruptSignal();
    if (process.stderr.isTTY) say(`Calibrating ${id}, once for this version of it.`);
    return signal;
  };
  const planned = await planRequest(request, { warn, onCalibrate });
  if (signal?.aborted) process.exitCode = EXIT.interrupted;
  else if (request.dryRun) printDryRun(request, planned, flags.json);
  else await runAndReport(planned, flags.json);
}

/** Shows the progress of the sessions that have no result, and prints the report. */
export async function runAndReport(
  planned: PlannedRun,
  json: boolean | undefined,
  changes?: ResumeChanges,
): Promise<void> {
  const signal = interruptSignal();
  const view = await ProgressView.open(planned.manifest, detailFor("sessions", json));
  const state = await executeRun(planned, {
    signal,
    warn,
    changes,
    onEvent: (session, event) => view.show(session, event),
    async onResult(result) {
      view.close();
      await printReport(result, json);
    },
  });
  if (signal.aborted) {
    say(`Interrupted. \`dhelix-e2e resume ${planned.manifest.id}\` runs the rest.`);
  }
  process.exitCode = signal.aborted ? EXIT.interrupted : exitCodeOf(state);
}
