import { InputError } from "@dhelix-e2e/base/errors";
import type { RunState } from "@dhelix-e2e/core/domain/manifest";
import { emptySummary } from "@dhelix-e2e/core/domain/summary";
import { openRun, type WhereOptions } from "@dhelix-e2e/library/runs/open";
import { FORMATS, formatFor } from "@dhelix-e2e/reports/formats";
import { deliver } from "../../output/deliver.ts";

export interface ReportOptions extends WhereOptions {
  format?: string;
  out?: string;
  session?: string;
}

function onlySession({ manifest, summaries }: RunState, reference: string): RunState {
  const { sessions } = manifest;
  const at = sessions.findIndex(
    ({ id }) => id === reference || Number.parseInt(id, 10) === Number(reference),
  );
  const plan = sessions[at];
  if (plan) {
    return {
      manifest: { ...manifest, sessions: [plan] },
      summaries: [summaries[at] ?? emptySummary()],
    };
  }
  throw new InputError(
    `Run ${manifest.id} has no session "${reference}".`,
    `Give a number from 1 to ${sessions.length}, or an id such as ${sessions[0]?.id}.`,
  );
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
