import { groupBy, stateHome, sum } from "@dhelix-e2e/base";
import {
  cassetteFolders,
  type Estimate,
  estimateRun,
  type PlannedRun,
  type RunRequest,
  RunStore,
  withFiles,
} from "@dhelix-e2e/core/run";
import { formatCost, formatTokens } from "@dhelix-e2e/reports";
import { formatTable, printJson } from "./print.ts";

function sourceOf({ basis, seenWith, leavesOutJudge }: Estimate): string {
  if (basis === undefined) return "nothing like it has been run or recorded";
  const source =
    basis === "a script"
      ? "a script, so a model will use more"
      : `${basis} of ${seenWith.join(", ")}`;
  return leavesOutJudge ? `${source}; without the judge` : source;
}

function describeEstimates(estimates: readonly Estimate[]): string {
  const rows = estimates.map((one) => [
    one.suite,
    one.agent,
    one.model,
    formatTokens(one.tokens),
    formatCost(one.costUsd),
    sourceOf(one),
  ]);
  const heading = ["SUITE", "AGENT", "MODEL", "TOKENS", "COST", "ESTIMATED FROM"];
  const known = estimates.flatMap(({ costUsd }) => costUsd ?? []);
  const isFloor = estimates.some(
    ({ costUsd, basis, leavesOutJudge }) =>
      costUsd === null || basis === "a script" || leavesOutJudge,
  );
  const total =
    known.length === 0 ? "unknown" : `${isFloor ? "at least" : "about"} ${formatCost(sum(known))}`;
  const unpriced = estimates.find(({ tokens, costUsd }) => tokens !== null && costUsd === null);
  const hint = unpriced ? ` Set a price, such as --price ${unpriced.model}=0.40/1.60.` : "";
  return `\n${formatTable([heading, ...rows])}\nEstimated cost: ${total}.${hint}\n`;
}

/** Prints the sessions that a run would have, with repeats folded into one row, and what they would cost. */
export function printDryRun(request: RunRequest, run: PlannedRun, asJson = false): void {
  const { inputs } = run;
  const { sessions, settings } = run.manifest;
  const { budget, concurrency } = settings;
  const estimates = estimateRun(run, {
    store: new RunStore(stateHome()),
    cassetteFolders: cassetteFolders(withFiles(request).cassettes, process.cwd()),
  });
  if (asJson) return void printJson({ dryRun: true, sessions, budget, estimates });
  const heading = ["SUITE", "AGENT", "MODEL", "REPEATS", "REPLIES FROM", "KEY"];
  const groups = groupBy(sessions, ({ suite, agent, model }) => [suite, agent, model]);
  const rows = groups.map((repeats) => {
    const [{ suite, agent, model, mode, cassette }] = repeats;
    const upstream = mode === "live" ? inputs.upstreams[model] : undefined;
    const replies = upstream?.url ?? inputs.cassettes[cassette ?? ""]?.label ?? "script";
    return [suite, agent, model, `${repeats.length}`, replies, upstream?.keyName ?? "none"];
  });
  const limits = Object.entries(budget ?? {}).flatMap(([name, limit]) =>
    limit === undefined ? [] : `${name} ${limit}`,
  );
  process.stdout.write(formatTable([heading, ...rows]));
  if (estimates.length > 0) process.stdout.write(describeEstimates(estimates));
  process.stdout.write(
    `\nSessions: ${sessions.length}, ${concurrency} at a time. Budget: ${limits.join(", ") || "none"}. Nothing was started.\n`,
  );
}
