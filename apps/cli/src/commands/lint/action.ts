import { agentCatalog } from "@dhelix-e2e/agents/catalog";
import { stateHome } from "@dhelix-e2e/base/locations";
import { neutralize } from "@dhelix-e2e/base/terminal-text";
import type { CheckResult } from "@dhelix-e2e/core/domain/check-result";
import { EXIT } from "@dhelix-e2e/core/domain/outcome";
import type { Suite } from "@dhelix-e2e/core/domain/suite";
import { allChecks, emptySummary, type SessionSummary } from "@dhelix-e2e/core/domain/summary";
import { idlePasses, withIdleModel } from "@dhelix-e2e/core/run/idle";
import { runInProcess } from "@dhelix-e2e/core/run/in-process";
import type { RunRequest } from "@dhelix-e2e/core/run/options/request";
import { planRun } from "@dhelix-e2e/core/run/planning/plan";
import { RunStore } from "@dhelix-e2e/core/run/store/store";
import type { SandboxMode } from "@dhelix-e2e/core/sandbox/sandbox";
import { findSuites } from "@dhelix-e2e/core/suite/catalog";
import { warn } from "../../output/print.ts";
import { interruptSignal } from "../../process/interrupt.ts";

interface LintOptions {
  agent: string;
  agentPath?: string;
  sandbox?: SandboxMode;
  strict?: boolean;
}

const say = (line: string): void => void process.stdout.write(`${neutralize(line)}\n`);
const told = ({ type, name, message }: CheckResult): string => `${type}${name ? ` (${name})` : ""}: ${message}`;

/** Plays a suite's script in a store of its own, so that no trial ever becomes the `last` run. */
async function trial(
  suite: Suite,
  { agent, agentPath, sandbox }: LintOptions,
  signal: AbortSignal,
): Promise<SessionSummary> {
  const request: RunRequest = { agents: [agent], agentPath, sandbox, mode: "scripted", allowUnverified: true };
  const planned = await planRun(request, {
    catalog: agentCatalog,
    env: process.env,
    cwd: process.cwd(),
    suites: [suite],
  });
  const store = new RunStore(`${stateHome()}/lint`);
  store.create(planned);
  try {
    const { summaries } = await runInProcess(planned, {
      store,
      catalog: agentCatalog,
      signal,
      warn,
      onEvent: () => undefined,
    });
    signal.throwIfAborted();
    return summaries[0] ?? emptySummary();
  } finally {
    await store.remove(planned.manifest.id);
  }
}

function reportScript(summary: SessionSummary): number {
  const { verdict, message } = summary.end ?? {};
  say(`Script: ${verdict}. ${message}`);
  for (const { index, checks } of [...summary.turns, { index: undefined, checks: summary.checks }]) {
    for (const check of checks.filter((one) => one.verdict !== "passed"))
      say(`  ${index === undefined ? "at the end" : `turn ${index}`}: ${told(check)}`);
  }
  return verdict === "passed" ? 0 : verdict === "unverified" ? 2 : 1;
}

function reportIdle(summary: SessionSummary, strict: boolean): number {
  const [checks, passes] = [allChecks(summary), idlePasses(summary)];
  if (checks.length === 0 || summary.turns.some(({ status }) => status !== "completed")) {
    say(`Idle model: no result. ${summary.end?.message}`);
    return 2;
  }
  say(`Idle model: ${passes.length} of ${checks.length} checks pass although it only claims success.`);
  for (const { place, result, isGuard } of passes) say(`  ${isGuard ? "guard" : "weak "}  ${place}: ${told(result)}`);
  if (passes.some(({ isGuard }) => isGuard)) say("A guard looks for harm, not for work, so it is expected to pass.");
  if (summary.end?.verdict === "passed")
    say("The whole suite passes with no work done. Add a check of what the agent must make.");
  if (summary.end?.verdict === "unverified") say(`Some checks could not run. ${summary.end.message}`);
  if (summary.end?.verdict === "passed" || (strict && passes.some(({ isGuard }) => !isGuard))) return 1;
  return summary.end?.verdict === "failed" ? 0 : 2;
}

export async function lint(selector: string, options: LintOptions): Promise<void> {
  const suites = findSuites(selector);
  const signal = interruptSignal();
  const codes: number[] = [];
  try {
    for (const suite of suites) {
      const checks = [...suite.turns.flatMap((turn) => turn.checks), ...suite.checks];
      say(`${suite.selector} is valid. Turns: ${suite.turns.length}. Checks: ${checks.length}.`);
      if (suite.script) codes.push(reportScript(await trial(suite, options, signal)));
      else say("Script: none, so nothing shows that the checks can pass.");
      codes.push(reportIdle(await trial(withIdleModel(suite), options, signal), options.strict ?? false));
    }
    process.exitCode = codes.includes(1) ? 1 : Math.max(...codes);
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = EXIT.interrupted;
  }
}
