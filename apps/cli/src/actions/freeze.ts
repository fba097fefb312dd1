import { ARGUMENT_NAMES, readSessionLog } from "@dhelix-e2e/agents";
import { InputError, shellLine } from "@dhelix-e2e/base";
import { sessionSpec } from "@dhelix-e2e/core";
import { type FrozenSuite, freezeLog, freezeSession } from "@dhelix-e2e/core/run";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { findSession, openWholeRun, type WhereOptions } from "@dhelix-e2e/library/runs/open";
import { warn } from "../output/print.ts";
import { holdSignalsDuringWrites } from "../process/interrupt.ts";

type FreezeOptions = WhereOptions & { session?: string; log?: string; turns?: string; out: string };

async function freezeRun(reference: string, options: FreezeOptions): Promise<FrozenSuite> {
  const run = await openWholeRun(reference, options);
  const { id, sessions } = run.manifest;
  if (options.session === undefined && sessions.length > 1) {
    throw new InputError(
      `Run ${id} has ${sessions.length} sessions.`,
      `Choose one with --session. \`dhelix-e2e status ${id}\` lists them.`,
    );
  }
  const { plan, summary } = findSession(run, options.session ?? sessions[0]?.id ?? "");
  const spec = sessionSpec(run, plan);
  return freezeSession(spec, summary, options.out, ARGUMENT_NAMES, builtInPlugins);
}

function freezeEither(reference: string | undefined, options: FreezeOptions): Promise<FrozenSuite> {
  const { log, turns, session, out } = options;
  if (log !== undefined && (reference ?? session) === undefined) {
    return freezeLog(readSessionLog(log), out, turns);
  }
  if (reference !== undefined && (log ?? turns) === undefined) return freezeRun(reference, options);
  throw new InputError(
    "freeze takes either a run or a log.",
    "Give RUN with --session if it has several, or --log FILE with --turns if it is long.",
  );
}

export async function freeze(reference: string | undefined, options: FreezeOptions): Promise<void> {
  holdSignalsDuringWrites();
  const { path, notes } = await freezeEither(reference, options);
  for (const note of notes) warn(note);
  const command = shellLine(["dhelix-e2e", "run", "--suite", path, "--mode", "scripted"]);
  process.stdout.write(
    `Wrote ${path} and its script.\n\nRun it, with any --agent:\n  ${command}\n`,
  );
}
