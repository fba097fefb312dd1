import { ARGUMENT_NAMES } from "@dhelix-e2e/agents";
import { InputError } from "@dhelix-e2e/base";
import { sessionSpec } from "@dhelix-e2e/core";
import { type FrozenSuite, freezeSession } from "@dhelix-e2e/core/run";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { findSession, openWholeRun, type WhereOptions } from "./open.ts";

export interface FreezeOptions extends WhereOptions {
  /** Its number or id. A run of one session needs none. */
  session?: string;
  out: string;
}

export async function freezeRun(reference: string, options: FreezeOptions): Promise<FrozenSuite> {
  const run = await openWholeRun(reference, options);
  const { id, sessions } = run.manifest;
  if (options.session === undefined && sessions.length > 1) {
    throw new InputError(
      `Run ${id} has ${sessions.length} sessions.`,
      `Choose one with --session. \`dhelix-e2e status ${id}\` lists them.`,
    );
  }
  const { plan, summary } = findSession(run, options.session ?? sessions[0]?.id ?? "");
  return freezeSession(
    sessionSpec(run, plan),
    summary,
    options.out,
    ARGUMENT_NAMES,
    builtInPlugins,
  );
}
