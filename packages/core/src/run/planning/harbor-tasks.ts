/** Settles what a run's Harbor tasks get from the user and from this machine. */
import { InputError, sum } from "@dhelix-e2e/base";
import type { RunSettings } from "../../domain/manifest.ts";
import type { Suite } from "../../domain/suite.ts";
import type { Secrets } from "../../domain/upstream.ts";
import { lackingVariables } from "../../harbor/variables.ts";
import type { RunRequest } from "../options/request.ts";

/** A run is stored as one text, and Node and Redis both hold at most 512 MiB of one. */
const MAX_FROZEN_MIB = 256;

function whyUnplayable({ harbor, script }: Suite, request: RunRequest): string | undefined {
  if (!harbor) return undefined;
  if (request.mode === "scripted" && !script) return "it has no solution to play";
  const lacking = lackingVariables(harbor, request.taskEnv ?? []).join(",");
  return lacking ? `it needs variables of yours, which --task-env ${lacking} gives it` : undefined;
}

/** The suites, with each task that this request cannot play marked as unsupported. Throws InputError. */
export function withPlayableTasks(suites: readonly Suite[], request: RunRequest): Suite[] {
  const frozen = sum(suites.map(({ harbor }) => (harbor ? JSON.stringify(harbor).length : 0)));
  if ((frozen * 3) / 4 > MAX_FROZEN_MIB * 1024 * 1024) {
    throw new InputError(
      `The tasks of a run hold at most ${MAX_FROZEN_MIB} MiB of files.`,
      "Select fewer, with a glob or a list, and run the rest apart.",
    );
  }
  return suites.map((suite) => {
    const unsupported = whyUnplayable(suite, request);
    return unsupported ? { ...suite, harbor: undefined, unsupported } : suite;
  });
}

/** The values of `--task-env`. It never echoes what it refuses, which may be the secret itself. */
export function taskSecrets({ taskEnv = [] }: RunRequest, env: NodeJS.ProcessEnv): Secrets {
  const unset = taskEnv.findIndex((name) => !env[name]);
  if (unset < 0) return Object.fromEntries(taskEnv.map((name) => [name, `${env[name]}`]));
  throw new InputError(
    `Name ${unset + 1} of --task-env is not that of a variable that is set.`,
    "Give the name, not the value, and set it in the environment or in .env.",
  );
}

/** Fixes the digest of each base image for the whole run, and refuses a machine that has no containers. */
export async function pinBases(
  suites: readonly Suite[],
  { baseImages = [], runsElsewhere }: RunRequest,
  { environment }: RunSettings,
): Promise<RunSettings["baseImages"]> {
  if (!suites.some(({ harbor }) => harbor)) return undefined;
  const containers = await import("@dhelix-e2e/sandbox/container");
  const bases = containers.parseBaseImages(baseImages);
  const lack = runsElsewhere ? undefined : await containers.whyNoContainer(environment.PATH);
  if (lack !== undefined) throw new InputError(lack);
  return containers.pinBaseImages(bases, environment.PATH);
}
