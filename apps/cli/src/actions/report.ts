import type { ReportFormat, RunState } from "@dhelix-e2e/core";
import {
  findSession,
  openRun,
  openWholeRun,
  type WhereOptions,
} from "@dhelix-e2e/library/runs/open";
import { buildReport, FORMATS, formatFor } from "@dhelix-e2e/reports";
import { isForReading, printReport } from "../output/document.ts";
import { deliver } from "../output/print.ts";

export interface ReportOptions extends WhereOptions {
  format?: string;
  out?: string;
  session?: string;
  plugin?: string[];
}

function onlySession(state: RunState, reference: string): RunState {
  const { plan, summary } = findSession(state, reference);
  return {
    manifest: { ...state.manifest, versions: undefined, sessions: [plan] },
    summaries: [summary],
  };
}

/** Our own formats load no plug-in, so they work whatever has become of one. */
async function formatsFor(run: string, options: ReportOptions): Promise<readonly ReportFormat[]> {
  const { format = "md", plugin } = options;
  if (!plugin && FORMATS.some(({ id }) => id === format)) return FORMATS;
  const { pluginsHere } = await import("../flags/project.ts");
  const { pluginsIn } = await import("@dhelix-e2e/core");
  const { inputs } = await openWholeRun(run, options);
  return pluginsHere(plugin, pluginsIn(inputs)).formats;
}

export async function report(reference: string, options: ReportOptions): Promise<void> {
  const format = formatFor(options, await formatsFor(reference, options));
  const whole = await openRun(reference, options);
  const state = options.session === undefined ? whole : onlySession(whole, options.session);
  if (isForReading(options)) await printReport(state);
  else deliver(await format.render(buildReport(state), state), options.out);
}
