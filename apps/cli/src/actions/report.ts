import type { RunState } from "@dhelix-e2e/core/domain/manifest";
import { findSession, openRun, type WhereOptions } from "@dhelix-e2e/library/runs/open";
import { FORMATS, formatFor } from "@dhelix-e2e/reports/formats";
import { deliver } from "../output/print.ts";

export interface ReportOptions extends WhereOptions {
  format?: string;
  out?: string;
  session?: string;
}

function onlySession(state: RunState, reference: string): RunState {
  const { plan, summary } = findSession(state, reference);
  return { manifest: { ...state.manifest, sessions: [plan] }, summaries: [summary] };
}

export async function report(reference: string, options: ReportOptions): Promise<void> {
  const format = formatFor(options, FORMATS);
  const state = await openRun(reference, options);
  deliver(
    await format.render(
      options.session === undefined ? state : onlySession(state, options.session),
    ),
    options.out,
  );
}
