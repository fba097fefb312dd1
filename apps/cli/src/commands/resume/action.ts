import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { hasEnded } from "@dhelix-e2e/daemon/read/reader";
import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { resumeInQueue } from "@dhelix-e2e/library/runs/queue";
import { reopenRun } from "@dhelix-e2e/library/runs/reopen";
import { say, warn } from "../../output/print.ts";

interface ResumeOptions extends WhereOptions {
  follow?: boolean;
  json?: boolean;
  baseUrl?: string;
}

/** A run that `run` began goes on as it began: in this process. */
async function resumeHere(
  { store }: RunDirectory,
  runId: string,
  { json, baseUrl }: ResumeOptions,
): Promise<void> {
  const planned = reopenRun(store, runId, baseUrl);
  const { runAndReport } = await import("../run/action.ts");
  await runAndReport(planned, json);
}

export function resume(reference: string, options: ResumeOptions): Promise<void> {
  return withRuns(options, async (runs) => {
    const reader = await runs.open(reference);
    const { id } = reader.manifest;
    if (!reader.placement) return resumeHere(runs, id, options);

    const { sessions } = await reader.standing();
    if (sessions.every((session) => hasEnded(session) && session.status !== "cancelled")) {
      say(`Every session of run ${id} has a result.`);
    } else {
      const left = await resumeInQueue(runs, reader, options.baseUrl, warn);
      say(`Run ${id} goes on with ${left} of its ${sessions.length} sessions.`);
    }
    if (options.follow) await (await import("../tail/action.ts")).follow(runs, id);
  });
}
