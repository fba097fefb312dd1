import { InputError } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import { type Bisection, type BisectStep, bisectRequest } from "@dhelix-e2e/library/bisect/bisect";
import { toProjectRequest } from "../flags/project.ts";
import type { SelectionFlags } from "../flags/selection.ts";
import { print, printJson, say, warn } from "../output/print.ts";
import { interruptibly } from "../process/interrupt.ts";

type BisectFlags = SelectionFlags & { good: string; bad?: string; json?: boolean };

function showStep({ mark, commit, subject, reason }: BisectStep): void {
  const why = mark === "skip" ? reason.replace(/^/gm, "     ") : "";
  say(`${mark.padEnd(4)} ${commit.slice(0, 7)} ${subject}\n${why}`.trimEnd());
}

function describeResult({ firstBad, suspects, steps }: Bisection): string {
  const found = steps.filter(({ commit }) => suspects.includes(commit));
  const head = firstBad
    ? "The first bad commit is:"
    : "Skipped commits hide the first bad one. It is one of these:";
  const reason = found.find(({ mark }) => mark === "bad")?.reason;
  const commits = found.map(({ commit, subject }) => `  ${commit} ${subject}`);
  return [head, ...commits, "", reason].join("\n");
}

export async function bisect(flags: BisectFlags): Promise<void> {
  const request = toProjectRequest(flags);
  if (request.dryRun || request.out !== undefined) {
    throw new InputError(
      "bisect takes neither --dry-run nor --out.",
      "Use them with `run` and the same selection.",
    );
  }
  await interruptibly(async (signal) => {
    const result = await bisectRequest(request, { ...flags, signal, warn, onStep: showStep });
    if (flags.json) printJson(result);
    else print(describeResult(result));
    process.exitCode = result.firstBad ? EXIT.passed : EXIT.failed;
  }, "Interrupted. Your checkout is as it was.");
}
