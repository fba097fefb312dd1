import { MODES } from "@dhelix-e2e/core/domain/mode";
import type { Budget, Price } from "@dhelix-e2e/core/domain/spend";
import type { RunRequest } from "@dhelix-e2e/core/run/options/request";
import { NETWORK_MODES, SANDBOX_MODES } from "@dhelix-e2e/core/sandbox/sandbox";
import { WIRE_IDS } from "@dhelix-e2e/fixtures/wire/protocol";
import { type Command, Option } from "commander";
import { dollars, duration, list, positiveInteger, prices, repeated, turnNumber } from "./option-values.ts";

/** The flags as commander hands them over. Those not named here have the same name in a request. */
export interface SelectionOptions
  extends Omit<RunRequest, "stacks" | "probes" | "harnesses" | "scenarios" | "suites" | "agents" | "models" | "limits">,
    Budget {
  stack?: string[];
  scenario?: string[];
  suite?: string[];
  probe?: string[];
  harness?: string[];
  agent?: string[];
  model?: string[];
  maxExchanges?: number;
  turnTimeout?: number;
  commandTimeout?: number;
  sessionTimeout?: number;
  price?: Record<string, Price>;
}

export function withSelection(command: Command): Command {
  return command
    .optionsGroup("What to run (lists take commas or repeated flags):")
    .option("--plan <file>", "a plan file; other flags outrank it")
    .option("--dry-run", "check everything and list the sessions, but start nothing")
    .option("--stack <ids>", 'built-in stacks, or "all"', list)
    .option("--scenario <ids>", 'built-in scenarios, or "all"', list)
    .option("--suite <ids|files>", "any built-in suite, or a suite file", list)
    .option("--probe <ids>", 'built-in protocol probes, or "all"', list)
    .option("--task <text>", "a one-turn task of your own")
    .option("--repo <path|url[#ref]>", "run the architecture-doc task on this git repository")
    .option("--agent <ids|files>", 'built-in agents, agent files, or "all" (default: dhelix)', list)
    .option("--harness <ids>", 'agents with their wire protocol fixed, or "all"', list)
    .option("--agent-env <names>", "variables that hold the login of auggie or amp", list)
    .option("--agent-path <path>", "the agent's executable or checkout")
    .option("--model <names>", "default: E2E_MODEL, else gpt-4.1-mini; in replay, picks the cassette", list)
    .option("--repeat <n>", "sessions for each suite, agent and model (default: 1)", positiveInteger)

    .optionsGroup("Where replies come from:")
    .addOption(new Option("--mode <mode>", "default: live").choices(MODES))
    .option("--record", "save each session's cassette")
    .option("--cassettes <dir>", "default: ./recordings, then the shipped ones")
    .option("--strict", "in replay, treat drift as divergence")
    .option("--live-from-turn <n>", "replay the turns before this one (from 0), then go live", turnNumber)
    .option("--live-on-divergence", "replay until the session leaves its cassette, then go live")
    .option("--replay-model <name>", "picks the cassette when --model names the live model")
    .option("--volatile <regex>", "in replay, text that may change; repeat for each rule", repeated)
    .option("--flaky-tool <name[:text]>", "in replay, a tool whose outcome may flip; repeatable", repeated)
    .option("--base-url <url>", "an API root or a complete endpoint (default: OPENAI_BASE_URL)")
    .addOption(new Option("--upstream-type <type>", "default: from the URL, else the agent's own").choices(WIRE_IDS))
    .option("--api-key-env <name>", "the variable that holds the key (default: OPENAI_API_KEY)")
    .option("--api-key-header <name>", "send the key in this header")

    .optionsGroup("Limits:")
    .option("--concurrency <n>", "sessions at a time (default: 2)", positiveInteger)
    .option("--max-exchanges <n>", "a turn fails on reaching this many (default: 50)", positiveInteger)
    .option("--turn-timeout <duration>", "such as 90s or 2m (default: 180s)", duration)
    .option("--command-timeout <duration>", "for each build or test command (default: 120s)", duration)
    .option("--session-timeout <duration>", "default: 30m", duration)
    .option("--session-tokens <n>", "cancel a session that has used this many live tokens", positiveInteger)
    .option("--session-cost <usd>", "cancel a session that has cost this much", dollars)
    .option("--run-tokens <n>", "the same for the whole run", positiveInteger)
    .option("--run-cost <usd>", "the same for the whole run", dollars)
    .option("--price <model=in/out[/cached]>", "US dollars for a million tokens; repeat for each model", prices)
    .addOption(
      new Option("--network <mode>", "none leaves only the gateway (default: isolated for stacks, else host)").choices(
        NETWORK_MODES,
      ),
    )
    .addOption(
      new Option("--sandbox <mode>", "auto falls back without bubblewrap (default: auto)").choices(SANDBOX_MODES),
    )

    .optionsGroup("Results:")
    .option("--judge <model>", "add model-judged ratings, which never change a verdict")
    .option("--mutation", "also plant seeded faults, and report how many the agent's tests catch")
    .option("--allow-unverified", "run, and exit 0, although a toolchain is missing")
    .option("--out <dir>", "also write the reports and evidence here");
}

export function toRequest(options: SelectionOptions): RunRequest {
  const { stack, scenario, suite, probe, harness, agent, model, price, ...rest } = options;
  const { maxExchanges, turnTimeout, commandTimeout, sessionTimeout, ...others } = rest;
  const { sessionTokens, sessionCost, runTokens, runCost, ...same } = others;
  const budget = { sessionTokens, sessionCost, runTokens, runCost };
  const limits = {
    maxExchanges,
    turnTimeoutMs: turnTimeout,
    commandTimeoutMs: commandTimeout,
    sessionTimeoutMs: sessionTimeout,
  };
  return {
    ...same,
    stacks: stack,
    probes: probe,
    harnesses: harness,
    scenarios: scenario,
    suites: suite,
    agents: agent,
    models: model,
    prices: price,
    limits,
    budget,
  };
}
