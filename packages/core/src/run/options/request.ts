import { defined } from "@dhelix-e2e/base";
import type { RunOptionValues } from "../../domain/run-options.ts";
import type { Budget } from "../../domain/spend.ts";
import type { UpstreamRequest } from "../../domain/upstream.ts";

/** What a user asks for. The run is the product of its suites, agents, models and repeats. */
export interface RunRequest extends RunOptionValues {
  /** By model: a service of its own, in place of the one for all. */
  endpoints?: Record<string, UpstreamRequest>;
  /** Those of `SESSION_VARIABLES` that are set. Planning fills them in. */
  variables?: Record<string, string>;
  /** The project file whose defaults apply: all of them, or only those that choose and confine the agent. */
  project?: { file: string; scope: "all" | "agent" };
  /** Suites that a program passed as objects. Planning validates them. */
  suiteObjects?: unknown[];
  /** The cassette that its one session replays or records, in place of one in a folder of cassettes. */
  cassetteFile?: string;
  /** Other machines will run it, so this one need not have the toolchains. */
  runsElsewhere?: boolean;
  /** Its `build` has been run. */
  isBuilt?: boolean;
  /** `--debug`. */
  debug?: boolean;
}

/** Where a request was made. */
export interface Shell {
  env: NodeJS.ProcessEnv;
  cwd: string;
}

export function goesLive({ liveFromTurn, liveOnDivergence }: RunRequest): boolean {
  return liveFromTurn !== undefined || liveOnDivergence === true;
}

export function budgetOf({ sessionTokens, sessionCost, runTokens, runCost }: RunRequest): Budget {
  return { sessionTokens, sessionCost, runTokens, runCost };
}

/** `base`, with every value that `top` defines in its place. */
export function overlay<T extends object>(base: T | undefined, top: T | undefined): T {
  return { ...base, ...defined(top) };
}

/** The request as one model sees it. A model with an endpoint of its own never borrows the key flags of another. */
export function requestForModel(request: RunRequest, model: string | undefined): RunRequest {
  const own = request.endpoints?.[model ?? ""];
  const others =
    own?.baseUrl === undefined
      ? {}
      : { upstreamType: undefined, apiKeyEnv: undefined, apiKeyHeader: undefined };
  return overlay({ ...request, ...others }, own);
}
