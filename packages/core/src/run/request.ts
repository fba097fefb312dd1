import type { SandboxMode } from "../sandbox/sandbox.ts";
import type { Limits } from "../suite/limits.ts";
import type { Mode } from "./mode.ts";
import type { UpstreamRequest } from "./upstream.ts";

/** What a user asks for. The run is the product of its suites, agents, models and repeats. */
export interface RunRequest extends UpstreamRequest {
  stacks?: string[];
  scenarios?: string[];
  suites?: string[];
  agents?: string[];
  agentPath?: string;
  models?: string[];
  mode?: Mode;
  record?: boolean;
  cassettes?: string;
  repeat?: number;
  concurrency?: number;
  limits?: Partial<Limits>;
  sandbox?: SandboxMode;
  strict?: boolean;
  allowUnverified?: boolean;
  out?: string;
}
