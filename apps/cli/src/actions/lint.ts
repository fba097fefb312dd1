import { type TrialOptions, trySuite } from "@dhelix-e2e/audit";
import {
  allChecks,
  type CheckResult,
  type Plugins,
  type SessionSummary,
  type Suite,
} from "@dhelix-e2e/core";
import { idlePasses, withIdleModel } from "@dhelix-e2e/core/run";
import { findSuites } from "@dhelix-e2e/core/suite";
import { plantFaults } from "@dhelix-e2e/projects";
import { pluginsHere } from "../flags/project.ts";
import { print, warn } from "../output/print.ts";
import { interruptibly } from "../process/interrupt.ts";

interface LintOptions extends TrialOptions {
  plugins: Plugins;
  strict?: boolean;
  mutate?: boolean;
  faults: number;
}

const describeCheck = ({ type, name, message, advisory }: CheckResult): string =>
  `${advisory ? "advisory " : ""}${type}${name ? ` (${name})` : ""}: ${message}`;

function reportScript(summary: SessionSummary): number {
  const { verdict, message } = summary.end ?? {};
  print(`Script: ${verdict}. ${message}`);
  for (const { index, checks } of [
    ...summary.turns,
    { index: undefined, checks: summary.checks },
  ]) {
    for (const check of checks.filter((one) => one.verdict !== "passed")) {
      print(`  ${index === undefined ? "at the end" : `turn ${index}`}: ${describeCheck(check)}`);
    }
  }
  return verdict === "passed" ? 0 : verdict === "unverified" ? 2 : 1;
}

function reportIdle(summary: SessionSummary, strict: boolean): number {
  const checks = allChecks(summary);
  const passes = idlePasses(summary);
  if (checks.length === 0 || summary.turns.some(({ status }) => status !== "completed")) {
    print(`Idle model: no result. ${summary.end?.message}`);
    return 2;
  }
  print(
    `Idle model: ${passes.length} of ${checks.length} checks pass although it only claims success.`,
  );
  for (const { place, result, isGuard } of passes) {
    print(`  ${isGuard ? "guard" : "weak "}  ${place}: ${describeCheck(result)}`);
  }
  if (passes.some(({ isGuard }) => isGuard)) {
    print("A guard looks for harm, not for work, so it is expected to pass.");
  }
  if (summary.end?.verdict === "passed") {
    print("The whole suite passes with no work done. Add a check of what the agent must make.");
  }
  if (summary.end?.verdict === "unverified") {
    print(`Some checks could not run. ${summary.end.message}`);
  }
  if (summary.end?.verdict === "passed" || (strict && passes.some(({ isGuard }) => !isGuard))) {
    return 1;
  }
  return summary.end?.verdict === "failed" ? 0 : 2;
}

async function reportFaults(
  suite: Suite,
  options: LintOptions,
  signal: AbortSignal,
): Promise<number> {
  const { sandbox, faults: limit, strict } = options;
  const { possible, planted, missed } = await plantFaults(suite, {
    plugins: options.plugins,
    sandbox,
    limit,
    signal,
    env: process.env,
  });
  if (planted === 0) {
    print("Faults: none can be planted, as the script writes and edits no code.");
    return 0;
  }
  const sample = planted < possible ? `, a sample of ${possible} possible ones` : "";
  print(
    `Faults: the checks catch ${planted - missed.length} of ${planted} planted faults${sample}.`,
  );
  for (const { turn, path, line, from, to } of missed) {
    const change = to === ";" ? "removed" : `made ${to}`;
    print(`  missed  turn ${turn}, ${path}:${line}: ${from.replace(/\s+/g, " ")} ${change}`);
  }
  if (missed.length > 0)
    print("A fault that changes nothing that a prompt demands needs no check.");
  return strict && missed.length > 0 ? 1 : 0;
}

export async function lint(
  selector: string,
  flags: Omit<LintOptions, "plugins"> & { plugin?: string[] },
): Promise<void> {
  const options = { ...flags, plugins: pluginsHere(flags.plugin) };
  const suites = findSuites(selector, options.plugins);
  const codes: number[] = [];
  await interruptibly(async (signal) => {
    for (const suite of suites) {
      const checks = [...suite.turns.flatMap((turn) => turn.checks), ...suite.checks];
      print(`${suite.selector} is valid. Turns: ${suite.turns.length}. Checks: ${checks.length}.`);
      if (suite.script) codes.push(reportScript(await trySuite(suite, options, { signal, warn })));
      else print("Script: none, so nothing shows that the checks can pass.");
      codes.push(
        reportIdle(
          await trySuite(withIdleModel(suite), options, { signal, warn }),
          options.strict ?? false,
        ),
      );
      if (options.mutate) codes.push(await reportFaults(suite, options, signal));
    }
    process.exitCode = codes.includes(1) ? 1 : Math.max(...codes);
  });
}
