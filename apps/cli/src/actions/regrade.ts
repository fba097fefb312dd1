import { resolve } from "node:path";
import type { Price, RunState, UpstreamRequest } from "@dhelix-e2e/core";
import { regradeRun, requireOutputFolder } from "@dhelix-e2e/core/run";
import { builtInPlugins as plugins } from "@dhelix-e2e/daemon/plugins";
import { openRun, siteOf } from "@dhelix-e2e/library/runs/open";
import { outcomeOfRun, publishRun } from "@dhelix-e2e/reports";
import { printReport } from "../output/document.ts";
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

/** Grades a stored run's evidence again, as a new run. */
export function regrade(reference: string, options: RegradeOptions): Promise<void> {
  const { suite: suites = [], all = false, json, judge: asked, price, ...rest } = options;
  const { out: to, ...service } = rest;
  const model = asked === true ? undefined : asked;
  const judge = asked === undefined ? undefined : { ...service, model, prices: price };
  return interruptibly(async (signal) => {
    const before = await openRun(reference, {});
    const out = to && resolve(to);
    if (out) requireOutputFolder("--out", out);
    const { store } = siteOf({});
    const after = await regradeRun(before, store, { suites, all, out, judge, plugins, signal });
    // Shown before the `out` folder is written, so that a failure there loses nothing.
    printChanges(before, after);
    await printReport(after, json);
    await publishRun(after, store.inputs(after.manifest.id), plugins);
    process.exitCode = outcomeOfRun(after).exitCode;
  });
}
