import { MODES } from "@dhelix-e2e/core/run/mode";
import type { RunRequest } from "@dhelix-e2e/core/run/request";
import { SANDBOX_MODES } from "@dhelix-e2e/core/sandbox/sandbox";
import { type Command, Option } from "commander";
import { duration, list, positiveInteger } from "./option-values.ts";

/** The flags as commander hands them over. Those not named here have the same name in a request. */
export interface SelectionOptions
  extends Omit<RunRequest, "stacks" | "scenarios" | "suites" | "agents" | "models" | "limits"> {
  stack?: string[];
  scenario?: string[];
  suite?: string[];
  agent?: string[];
  model?: string[];
  maxExchanges?: number;
  turnTimeout?: number;
  commandTimeout?: number;
  sessionTimeout?: number;
}

export function withSelection(command: Command): Command {
  return command
    .optionsGroup("What to run (lists take commas or repeated flags):")
    .option("--stack <ids>", 'built-in stacks, or "all"', list)
    .option("--scenario <ids>", 'built-in scenarios, or "all"', list)
    .option("--suite <ids|files>", "any built-in suite, or a suite file", list)
    .option("--agent <ids|files>", 'built-in agents, agent files, or "all" (default: dhelix)', list)
    .option("--agent-path <path>", "the agent's executable or checkout")
    .option("--model <names>", "default: E2E_MODEL, else gpt-4.1-mini; in replay, picks the cassette", list)
    .option("--repeat <n>", "sessions for each suite, agent and model (default: 1)", positiveInteger)

    .optionsGroup("Where replies come from:")
    .addOption(new Option("--mode <mode>", "default: live").choices(MODES))
    .option("--record", "save each session's cassette")
    .option("--cassettes <dir>", "default: ./recordings, then the shipped ones")
    .option("--strict", "in replay, treat drift as divergence")
    .option("--base-url <url>", "an API root or a complete endpoint (default: OPENAI_BASE_URL)")
    .option("--api-key-env <name>", "the variable that holds the key (default: OPENAI_API_KEY)")
    .option("--api-key-header <name>", "send the key in this header")

    .optionsGroup("Limits:")
    .option("--concurrency <n>", "sessions at a time (default: 2)", positiveInteger)
    .option("--max-exchanges <n>", "a turn fails on reaching this many (default: 50)", positiveInteger)
    .option("--turn-timeout <duration>", "such as 90s or 2m (default: 180s)", duration)
    .option("--command-timeout <duration>", "for each build or test command (default: 120s)", duration)
    .option("--session-timeout <duration>", "default: 30m", duration)
    .addOption(
      new Option("--sandbox <mode>", "auto falls back without bubblewrap (default: auto)").choices(SANDBOX_MODES),
    )

    .optionsGroup("Results:")
    .option("--allow-unverified", "run, and exit 0, although a toolchain is missing")
    .option("--out <dir>", "also write the reports and evidence here");
}

export function toRequest(options: SelectionOptions): RunRequest {
  const { stack, scenario, suite, agent, model, maxExchanges, turnTimeout, commandTimeout, sessionTimeout, ...same } =
    options;
  const limits = {
    maxExchanges,
    turnTimeoutMs: turnTimeout,
    commandTimeoutMs: commandTimeout,
    sessionTimeoutMs: sessionTimeout,
  };
  return { ...same, stacks: stack, scenarios: scenario, suites: suite, agents: agent, models: model, limits };
}
