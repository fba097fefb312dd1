import { exitCodeOf, type Price, type RunState, type UpstreamRequest } from "@dhelix-e2e/core";
import { regradeStoredRun } from "@dhelix-e2e/library/runs/regrade";
import { renderReport } from "@dhelix-e2e/reports";
import { interruptibly } from "../process/interrupt.ts";

interface RegradeOptions extends UpstreamRequest {
  judge?: string | true;
  price?: Record<string, Price>;
  suite?: string[];
  all?: boolean;
  json?: boolean;
  out?: string;
}

function printChanges(before: RunState, after: RunState): void {
  process.stderr.write(`Run ${after.manifest.id} regrades ${before.manifest.id}.\n`);
  for (const [at, { id }] of after.manifest.sessions.entries()) {
    const was = before.summaries[at]?.end?.verdict;
    const is = after.summaries[at]?.end?.verdict;
    process.stderr.write(`[${id}] ${was === is ? `still ${is}` : `was ${was}, now ${is}`}\n`);
  }
}

export async function regrade(
  reference: string,
  { suite = [], all = false, json, out, judge, price, ...service }: RegradeOptions,
): Promise<void> {
  const model = judge === true ? undefined : judge;
  const request = {
    suites: suite,
    all,
    out,
    judge: judge === undefined ? undefined : { ...service, model, prices: price },
  };
  await interruptibly(async (signal) => {
    const regraded = await regradeStoredRun(
      reference,
      { ...request, signal },
      async (before, after) => {
        printChanges(before, after);
        process.stdout.write(await renderReport(after, json ? "json" : "md"));
      },
    );
    process.exitCode = exitCodeOf(regraded);
  });
}
