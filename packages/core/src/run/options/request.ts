import type { Limits } from "../../domain/limits.ts";
import type { Mode } from "../../domain/mode.ts";
import type { ReplayRequest } from "../../domain/replay-request.ts";
import type { Budget, Price } from "../../domain/spend.ts";
import type { UpstreamRequest } from "../../domain/upstream.ts";
import type { NetworkMode, SandboxMode } from "../../sandbox/sandbox.ts";

/** What a user asks for. The run is the product of its suites, agents, models and repeats. */
export interface RunRequest extends ReplayRequest, UpstreamRequest {
  /** The path of a plan file, which fills in whatever is not given here. */
  plan?: string;
  stacks?: string[];
  scenarios?: string[];
  suites?: string[];
  probes?: string[];
  task?: string;
  repo?: string;
  agents?: string[];
  harnesses?: string[];
  /** Names of variables. */
  agentEnv?: string[];
  agentPath?: string;
  models?: string[];
  /** By model: a service of its own, in place of the one for all. */
  endpoints?: Record<string, UpstreamRequest>;
  /** By model. */
  prices?: Record<string, Price>;
  budget?: Budget;
  mode?: Mode;
  record?: boolean;
  cassettes?: string;
  repeat?: number;
  concurrency?: number;
  limits?: Partial<Limits>;
  sandbox?: SandboxMode;
  network?: NetworkMode;
  /** Validates everything, but runs no agent's `prepare`. */
  dryRun?: boolean;
  strict?: boolean;
  /** Also runs the seeded-fault checks that a suite marks `optIn`. */
  mutation?: boolean;
  /** The model that rates each session. */
  judge?: string;
  allowUnverified?: boolean;
  out?: string;
  /** Other machines will run it, so this one need not have the toolchains. */
  runsElsewhere?: boolean;
}
