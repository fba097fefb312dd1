import { type Budget, isResult, type ResumeChanges } from "@dhelix-e2e/core";
import { budgetOf } from "@dhelix-e2e/core/run";
import { verdictOf } from "@dhelix-e2e/daemon/read/reader";
import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { onQueueOf } from "@dhelix-e2e/library/runs/queue";
import { reopenRun } from "@dhelix-e2e/library/runs/reopen";
import { say, warn } from "../output/print.ts";

interface ResumeOptions extends WhereOptions, Budget, Omit<ResumeChanges, "budget"> {
  follow?: boolean;
  json?: boolean;
  baseUrl?: string;
}

export function resume(reference: string, options: ResumeOptions): Promise<void> {
  const { errored, repeat, baseUrl } = options;
  const changes = { errored, repeat, baseUrl, budget: budgetOf(options) };
  return withRuns(options, async (runs) => {
    const reader = await runs.open(reference);
    const { manifest, placement } = reader;
    const { id } = manifest;
    // A run that `run` began goes on as it began: in this process.
    if (!placement) {
      const planned = await reopenRun(runs.store, id, changes);
      const { runAndReport } = await import("./run.ts");
      return runAndReport(planned, options.json, changes);
    }

    const { sessions } = await reader.standing();
    if (repeat === undefined && sessions.every((one) => isResult(verdictOf(one), changes))) {
      const hasErrors = sessions.some(({ status }) => status === "errored");
      const hint = hasErrors ? " Add --errored to run the errored ones again." : "";
      say(`Every session of run ${id} has a result.${hint}`);
    } else {
      const left = await onQueueOf(runs, reader, warn, (client) =>
        client.resume(id, placement, changes),
      );
      const total = (await runs.reader(id)).manifest.sessions.length;
      say(`Run ${id} goes on with ${left} of its ${total} sessions.`);
    }
    if (options.follow) await (await import("./tail.ts")).follow(runs, id);
  });
}
