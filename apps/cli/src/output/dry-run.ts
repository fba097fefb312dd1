import { groupBy, sum } from "@dhelix-e2e/base";
import type { Estimate, PlannedRun, RunRequest } from "@dhelix-e2e/core/run";
import { estimateCost } from "@dhelix-e2e/library/runs/plan";
import { formatCost, formatTokens } from "@dhelix-e2e/reports";
import { formatTable } from "./print.ts";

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
  const table = formatTable([
    ["SUITE", "AGENT", "MODEL", "TOKENS", "COST", "ESTIMATED FROM"],
    ...rows,
  ]);
  const known = estimates.flatMap(({ costUsd }) => costUsd ?? []);
  const isFloor = estimates.some(
    ({ costUsd, basis, leavesOutJudge }) =>
      costUsd === null || basis === "a script" || leavesOutJudge,
  );
  const total =
    known.length === 0 ? "unknown" : `${isFloor ? "at least" : "about"} ${formatCost(sum(known))}`;
  const unpriced = estimates.find(({ tokens, costUsd }) => tokens !== null && costUsd === null);
  const hint = unpriced ? ` Set a price, such as --price ${unpriced.model}=0.40/1.60.` : "";
  return `\n${table}\nEstimated cost: ${total}.${hint}\n`;
}

/** Prints the sessions that a run would have, with repeats folded into one row, and what they would cost. */
export function printDryRun(request: RunRequest, run: PlannedRun, asJson = false): void {
  const { inputs } = run;
  const { sessions, settings } = run.manifest;
  const estimates = estimateCost(request, run);
  if (asJson) {
    const data = { dryRun: true, sessions, budget: settings.budget, estimates };
    process.stdout.write(`${JSON.stringify(data, null, 2)}\n`);
    return;
  }
  const rows = groupBy(sessions, ({ suite, agent, model }) => [suite, agent, model]).map(
    (repeats) => {
      const [{ suite, agent, model, mode, cassette }] = repeats;
      const upstream = mode === "live" ? inputs.upstreams[model] : undefined;
      const replies = upstream?.url ?? inputs.cassettes[cassette ?? ""]?.label ?? "script";
      return [suite, agent, model, `${repeats.length}`, replies, upstream?.keyName ?? "none"];
    },
  );
  const limits = Object.entries(settings.budget ?? {}).flatMap(([name, limit]) =>
    limit === undefined ? [] : `${name} ${limit}`,
  );
  process.stdout.write(
    formatTable([["SUITE", "AGENT", "MODEL", "REPEATS", "REPLIES FROM", "KEY"], ...rows]),
  );
  if (estimates.length > 0) process.stdout.write(describeEstimates(estimates));
  process.stdout.write(
    `\nSessions: ${sessions.length}, ${settings.concurrency} at a time. Budget: ${limits.join(", ") || "none"}. Nothing was started.\n`,
  );
}
