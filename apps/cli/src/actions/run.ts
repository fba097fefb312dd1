import { type AgentInstall, EXIT, type ResumeChanges } from "@dhelix-e2e/core";
import type { PlannedRun, RunRequest } from "@dhelix-e2e/core/run";
import { executeRun } from "@dhelix-e2e/library/runs/execute";
import { planInLoop } from "@dhelix-e2e/library/runs/narrow";
import type { Round } from "@dhelix-e2e/library/watch/watch";
import { outcomeOfRun } from "@dhelix-e2e/reports";
import { toProjectRequest } from "../flags/project.ts";
import type { SelectionFlags } from "../flags/selection.ts";
import { printReport } from "../output/document.ts";
import { printDryRun } from "../output/dry-run.ts";
import { say, warn } from "../output/print.ts";
import { interruptSignal } from "../process/interrupt.ts";
import { detailFor, ProgressView } from "../progress/view.ts";
import { inLoop, type LoopFlags, onBuild } from "./loop.ts";

type RunFlags = SelectionFlags & LoopFlags & { json?: boolean };

async function runOnce(request: RunRequest, flags: RunFlags, round?: Round): Promise<void> {
  let signal = round?.signal;
  const onCalibrate = ({ id }: AgentInstall): AbortSignal => {
    signal ??= interruptSignal();
    if (process.stderr.isTTY) say(`Calibrating ${id}, once for this version of it.`);
    return signal;
  };
  const hooks = { warn, onCalibrate, onBuild, lend: round?.lend };
  const planned = await planInLoop(request, flags, hooks);
  if (signal?.aborted) process.exitCode = EXIT.interrupted;
  else if (request.dryRun) printDryRun(request, planned, flags.json);
  else await runAndReport(planned, flags.json, undefined, round);
}

export function run(flags: RunFlags): Promise<void> {
  return inLoop(toProjectRequest(flags), flags, (request, round) => runOnce(request, flags, round));
}

/** Shows the progress of the sessions that have no result, and prints the report. */
export async function runAndReport(
  planned: PlannedRun,
  json: boolean | undefined,
  changes?: ResumeChanges,
  round?: Round,
): Promise<void> {
  const signal = round?.signal ?? interruptSignal();
  round?.onPlanned(planned);
  const view = await ProgressView.open(planned.manifest, detailFor(json));
  const state = await executeRun(planned, {
    signal,
    warn,
    changes,
    onDebug: say,
    whenSure: round?.whenSure,
    onEvent: (session, event) => view.show(session, event),
    async onResult(result) {
      view.close();
      if (!round?.signal.aborted) await printReport(result, json);
    },
  });
  if (signal.aborted && !round) {
    say(`Interrupted. \`dhelix-e2e resume ${planned.manifest.id}\` runs the rest.`);
  }
  process.exitCode = signal.aborted ? EXIT.interrupted : outcomeOfRun(state).exitCode;
}
