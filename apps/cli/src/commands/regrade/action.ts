import { resolve } from "node:path";
import { stateHome } from "@dhelix-e2e/base/locations";
import { EXIT, exitCodeOf } from "@dhelix-e2e/core/domain/outcome";
import type { Price } from "@dhelix-e2e/core/domain/spend";
import type { UpstreamRequest } from "@dhelix-e2e/core/domain/upstream";
import { requireOutputFolder } from "@dhelix-e2e/core/run/planning/output-folder";
import { regradeRun } from "@dhelix-e2e/core/run/regrade";
import { RunStore } from "@dhelix-e2e/core/run/store/store";
import { openRun } from "@dhelix-e2e/library/runs/open";
import { publishRun, renderReport } from "@dhelix-e2e/reports/publish";
import { warn } from "../../output/print.ts";
import { interruptSignal } from "../../process/interrupt.ts";

interface RegradeOptions extends UpstreamRequest {
  judge?: string | true;
  price?: Record<string, Price>;
  suite?: string[];
  all?: boolean;
  json?: boolean;
  out?: string;
}

export async function regrade(
  reference: string,
  { suite = [], all = false, json, out, judge, price, ...service }: RegradeOptions,
): Promise<void> {
  const before = await openRun(reference, {});
  if (out) requireOutputFolder("--out", resolve(out));
  const signal = interruptSignal();
  try {
    const after = await regradeRun(before, new RunStore(stateHome()), {
      suites: suite,
      all,
      out: out && resolve(out),
      judge:
        judge === undefined
          ? undefined
          : { ...service, model: judge === true ? undefined : judge, prices: price },
      warn,
      signal,
    });
    process.stderr.write(`Run ${after.manifest.id} regrades ${before.manifest.id}.\n`);
    for (const [at, { id }] of after.manifest.sessions.entries()) {
      const [was, is] = [before, after].map(({ summaries }) => summaries[at]?.end?.verdict);
      process.stderr.write(`[${id}] ${was === is ? `still ${is}` : `was ${was}, now ${is}`}\n`);
    }
    process.stdout.write(await renderReport(after, json ? "json" : "md"));
    await publishRun(after);
    process.exitCode = exitCodeOf(after);
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = EXIT.interrupted;
  }
}
