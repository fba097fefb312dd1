/** What `run` and `audit` share: `--failed`, `--watch` and `--debug`. */
import { relative } from "node:path";
import { InputError, nameFirst } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import { type RunRequest, refsOf, withFiles } from "@dhelix-e2e/core/run";
import { type LoopOptions, NothingFailed } from "@dhelix-e2e/library/runs/narrow";
import type { Round } from "@dhelix-e2e/library/watch/watch";
import { say, warn } from "../output/print.ts";
import { interruptSignal } from "../process/interrupt.ts";

const MAX_NAMED = 3;

export interface LoopFlags extends LoopOptions {
  debug?: boolean;
}

/** Runs once and prints the result. Under `--watch` it has a round, and prints nothing once that is aborted. */
type Play = (request: RunRequest, round?: Round) => Promise<void>;

export const onBuild = (command: string): void => say(`Building: ${command}`);

function describeChange(paths: readonly string[]): string {
  const names = paths.map((path) => relative(process.cwd(), path));
  return `Changed: ${nameFirst(names, MAX_NAMED)}`;
}

async function watch(request: RunRequest, play: Play): Promise<void> {
  const { watchRequest } = await import("@dhelix-e2e/library/watch/watch");
  await watchRequest(request, {
    signal: interruptSignal(),
    play,
    warn,
    onBuild,
    onProblem: ({ message }) => say(`error: ${message}`),
    onChange: (paths) => say(`\n${describeChange(paths)}`),
    onCheck: (agent) => say(`Checking that the last calibration of ${agent} fits this build.`),
    onVoid: () => say("The calibration has changed, so that run is void. Running it again."),
    onIdle: (folder) => say(`Watching ${folder} for changes. Ctrl-C ends it.`),
  });
  process.exitCode = EXIT.interrupted;
}

export function inLoop(given: RunRequest, flags: LoopFlags, play: Play): Promise<void> {
  if ((flags.failed || flags.watch || flags.debug) && refsOf(withFiles(given)).length > 0) {
    throw new InputError(
      "--failed, --watch and --debug are for your checkout alone.",
      "Leave out --against and --versions, also in a plan or the project's file.",
    );
  }
  const request = { ...given, debug: flags.debug };
  const playIfAny: Play = (...args) =>
    play(...args).catch((error: unknown) => {
      if (!(error instanceof NothingFailed)) throw error;
      say(error.message);
    });
  return flags.watch ? watch(request, playIfAny) : playIfAny(request);
}
