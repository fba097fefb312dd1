import { EXIT } from "@dhelix-e2e/core";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { tally } from "@dhelix-e2e/daemon/read/reader";
import { followRun } from "@dhelix-e2e/library/runs/follow";
import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { outcomeOfRun } from "@dhelix-e2e/reports";
import { printReport } from "../output/document.ts";
import { say, warn } from "../output/print.ts";
import { detailFor, ProgressView } from "../progress/view.ts";

export async function follow(runs: RunDirectory, reference: string): Promise<void> {
  const reader = await runs.open(reference);
  const { id } = reader.manifest;
  const detail = detailFor();
  const view = await ProgressView.open(reader.manifest, detail);
  process.once("SIGINT", () => {
    view.close();
    say(`Detached. The run goes on; \`dhelix-e2e cancel ${id}\` stops it.`);
    process.exit(EXIT.interrupted);
  });
  const { state, standing } = await followRun(runs, reader, {
    onEvent: (session, event) => view.show(session, event),
    onWait: say,
  }).finally(() => view.close());
  const { headline, exitCode } = outcomeOfRun(state);
  if (standing.note !== undefined) warn(standing.note);
  if (detail !== "all") await printReport(state);
  else
    say(`Run ${id} ${headline}: ${tally(standing.sessions).text}. Report: dhelix-e2e report ${id}`);
  process.exitCode = exitCode || (standing.note === undefined ? EXIT.passed : EXIT.unusable);
}

export function tail(reference: string, where: WhereOptions): Promise<void> {
  return withRuns(where, (runs) => follow(runs, reference));
}
