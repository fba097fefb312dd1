import { formatDuration } from "@dhelix-e2e/base/input/duration";
import { shellLine } from "@dhelix-e2e/base/shell/shell-line";
import type { AgentInstall } from "../../domain/agent.ts";
import type { Mode } from "../../domain/mode.ts";
import { SCRIPTED_MODEL } from "../../domain/mode.ts";
import { replayFlags } from "../../domain/replay-request.ts";
import type { Suite } from "../../domain/suite.ts";
import type { RunRequest } from "./request.ts";

export interface SessionChoice {
  suite: Suite;
  agent: AgentInstall;
  mode: Mode;
  model?: string;
  record?: boolean;
  /** The base URL without its secrets. */
  baseUrl?: string;
}

const exactly = (ms: number | undefined): string | undefined =>
  ms === undefined ? undefined : ms % 1000 === 0 ? formatDuration(ms) : `${ms}ms`;

/** The command that runs one session of a request by itself. */
export function sessionCommand(
  request: RunRequest,
  { suite, agent, mode, model, record, baseUrl }: SessionChoice,
): string {
  const live = mode === "live" || (mode === "replay" && baseUrl !== undefined);
  const { limits = {} } = request;
  const flags: Record<string, string | boolean | undefined> = {
    "--mode": mode,
    "--model": model === SCRIPTED_MODEL && mode !== "replay" ? undefined : model,
    "--base-url": live && request.baseUrl !== undefined && baseUrl,
    "--upstream-type": live && request.upstreamType,
    "--api-key-env": live && request.apiKeyEnv,
    "--api-key-header": live && request.apiKeyHeader,
    "--cassettes": (record || mode === "replay") && request.cassettes,
    "--strict": mode === "replay" && request.strict,
    "--max-exchanges": limits.maxExchanges?.toString(),
    "--turn-timeout": exactly(limits.turnTimeoutMs),
    "--command-timeout": exactly(limits.commandTimeoutMs),
    "--session-timeout": exactly(limits.sessionTimeoutMs),
    "--sandbox": request.sandbox,
    "--network": request.network,
    "--mutation": request.mutation,
    "--allow-unverified": request.allowUnverified,
    "--record": record,
  };
  const words = Object.entries(flags).flatMap(([flag, value]) =>
    typeof value === "string" ? [flag, value] : value ? [flag] : [],
  );
  // A command that reaches no service must not go live.
  const offline = live ? {} : { liveFromTurn: undefined, liveOnDivergence: false };
  const replay = mode === "replay" ? replayFlags({ ...request, ...offline }) : [];
  return shellLine([
    "dhelix-e2e",
    "run",
    ...(suite.flags ?? ["--suite", suite.selector]),
    ...agent.selector,
    ...words,
    ...replay,
  ]);
}
