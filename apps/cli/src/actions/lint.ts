import { type TrialOptions, trySuite } from "@dhelix-e2e/audit";
import { InputError } from "@dhelix-e2e/base";
import {
  allChecks,
  type CheckResult,
  checksOf,
  EXIT,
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
  plugin?: string[];
  strict?: boolean;
  mutate?: boolean;
  faults: number;
}

const describeCheck = ({ type, name, message, advisory }: CheckResult): string =>
  `${advisory ? "advisory " : ""}${type}${name ? ` (${name})` : ""}: ${message}`;

function reportScript(summary: SessionSummary): number {
  const { verdict, message } = summary.end ?? {};
  print(`Script: ${verdict}. ${message}`);
  for (const { index, checks } of [...summary.turns, { index: null, checks: summary.checks }]) {
    for (const check of checks.filter((one) => one.verdict !== "passed")) {
      print(`  ${index === null ? "at the end" : `turn ${index}`}: ${describeCheck(check)}`);
    }
  }
  if (verdict === "unverified") return EXIT.unusable;
  return verdict === "passed" ? EXIT.passed : EXIT.failed;
}

function reportIdle(summary: SessionSummary, plugins: Plugins, strict = false): number {
  const { verdict, message } = summary.end ?? {};
  const checks = allChecks(summary);
  const passes = idlePasses(summary, plugins);
  if (checks.length === 0 || summary.turns.some(({ status }) => status !== "completed")) {
    print(`Idle model: no result. ${message}`);
    return EXIT.unusable;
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
  if (verdict === "passed") {
    print("The whole suite passes with no work done. Add a check of what the agent must make.");
    return EXIT.failed;
  }
  if (verdict === "unverified") print(`Some checks could not run. ${message}`);
  if (strict && passes.some(({ isGuard }) => !isGuard)) return EXIT.failed;
  return verdict === "failed" ? EXIT.passed : EXIT.unusable;
}

function reportFaults(faults: Awaited<ReturnType<typeof plantFaults>>, strict = false): number {
  const { possible, planted, missed } = faults;
  if (planted === 0) {
    print("Faults: none can be planted, as the script writes and edits no code.");
    return EXIT.passed;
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
  return strict && missed.length > 0 ? EXIT.failed : EXIT.passed;
}

export async function lint(selector: string, flags: LintOptions): Promise<void> {
  const { sandbox, faults: limit, strict } = flags;
  const plugins = pluginsHere(flags.plugin);
  const planting = { plugins, sandbox, limit, env: process.env };
  const suites = findSuites(selector, plugins);
  const codes: number[] = [];
  await interruptibly(async (signal) => {
    const summaryOf = (suite: Suite): Promise<SessionSummary> =>
      trySuite(suite, { ...flags, plugins }, { signal, warn });
    const task = suites.find(({ kind }) => kind === "harbor");
    if (task) {
      throw new InputError(
        `${task.selector} is a Harbor task, whose grader is proved whenever it is run.`,
        "Try it with `dhelix-e2e run --agent reference --mode scripted --suite TASK`.",
      );
    }
    for (const suite of suites) {
      const checks = checksOf(suite);
      print(`${suite.selector} is valid. Turns: ${suite.turns.length}. Checks: ${checks.length}.`);
      if (suite.script) codes.push(reportScript(await summaryOf(suite)));
      else print("Script: none, so nothing shows that the checks can pass.");
      codes.push(reportIdle(await summaryOf(withIdleModel(suite)), plugins, strict));
      if (!flags.mutate) continue;
      const faults = await plantFaults(suite, { ...planting, signal });
      codes.push(reportFaults(faults, strict));
    }
    process.exitCode = codes.includes(EXIT.failed) ? EXIT.failed : Math.max(...codes);
  });
}
