import { groupBy } from "@dhelix-e2e/base/lists";
import type {
  ChangedCheck,
  ComparedRun,
  ComparedSuite,
  Comparison,
} from "../compare/comparison.ts";
import type { GroupStatistics } from "../model/schema.ts";
import {
  describeSetup,
  formatCost,
  formatDate,
  formatRate,
  formatTime,
  formatTokens,
  NOTHING,
  whole,
} from "../model/wording.ts";
import type { Fact } from "./head.ts";
import { groupName } from "./session-filter.ts";
import { type Cell, type Column, type Table, tableOf, toneOf } from "./table.ts";

export const formatP = (p: number): string =>
  p < 0.001 ? "p < 0.001" : `p = ${Number(p.toPrecision(2))}`;

function points(share: number): string {
  const rounded = Math.round(share * 100);
  return rounded > 0 ? `+${rounded}` : String(rounded || 0).replace("-", "−");
}

export function describeChange({ difference }: ComparedSuite): string {
  return difference
    ? `${points(difference.value)} points (${points(difference.low)} to ${points(difference.high)})`
    : NOTHING;
}

/** What an answer rests on, or what it lacks. */
export function describeGrounds({ answer, p, repeatsNeeded }: ComparedSuite): string {
  if (repeatsNeeded !== null) return `about ${whole(repeatsNeeded)} a side needed`;
  if (p !== null) return formatP(p);
  return answer === "too few repeats" ? "one side has no result" : "fixed replies";
}

export function describeAnswer({ answer, suites, together }: Comparison): string {
  const those = suites.filter((suite) => suite.answer === answer);
  const names = groupBy(those, ({ next }) => describeSetup(next))
    .map((same) => `${same.map(({ suite }) => suite).join(", ")} (${describeSetup(same[0].next)})`)
    .join(" and in ");
  if (answer === "no difference detected" && suites.every(({ p }) => p === null)) {
    return "The same replies led to the same pass rates.";
  }
  if (answer === "no difference detected") {
    return "Pass rates differ by no more than chance explains. A small change may still be there.";
  }
  if (answer === "too few repeats") {
    const needed = Math.max(0, ...those.map(({ repeatsNeeded }) => repeatsNeeded ?? 0));
    return `These runs cannot settle ${names}.${needed > 0 ? ` Run both again with about --repeat ${needed}.` : ""}`;
  }
  const how = answer === "regressed" ? "less" : "more";
  return those.length > 0
    ? `The new run passes ${how} often in ${names}.`
    : `No suite shows it alone, but over all of them the new run passes ${how} often (${formatP(together?.p ?? 1)}).`;
}

export function methodNote({ suites, threshold, together }: Comparison): string[] {
  if (suites.every(({ p }) => p === null)) return [];
  const pooled =
    together?.p == null ? "" : ` All suites together: ${together.answer}, ${formatP(together.p)}.`;
  return [
    `Intervals are 95%. An exact test must reach p ≤ ${Number(threshold.toPrecision(2))}, so that equal agents are called different at most 5% of the time.${pooled}`,
  ];
}

export function sideFacts({ runId, createdAt, agents, replies }: ComparedRun): Fact[] {
  return [
    ["Run", runId],
    ["Date", formatDate(createdAt)],
    ["Agent", agents.join(", ")],
    ["Replies from", replies.join("; ")],
  ];
}

/** The suite's id, with its agent and model where the id alone would be ambiguous. */
export function suiteLabel({ suites }: Comparison, { suite, next }: ComparedSuite): string {
  return groupBy(suites, (one) => one.suite).length < suites.length
    ? `${suite} (${describeSetup(next)})`
    : suite;
}

function passesCell({ counts, trials, passRate }: GroupStatistics): Cell {
  return `${counts.passed}/${trials}${passRate ? `, ${formatRate(passRate)}` : ""}`;
}

export function answerTable(comparison: Comparison): Table {
  return tableOf<ComparedSuite>(
    "Suites",
    comparison.suites,
    [
      ["Suite", (suite) => suiteLabel(comparison, suite)],
      ["Base", ({ base }) => passesCell(base)],
      ["New", ({ next }) => passesCell(next)],
      ["Change", describeChange],
      [
        "Answer",
        (suite) => ({
          text: `${suite.answer} (${describeGrounds(suite)})`,
          tone: toneOf(suite.answer),
        }),
      ],
    ],
    methodNote(comparison),
  );
}

export function detailTables(comparison: Comparison): Table[] {
  const { suites } = comparison;
  const changed = suites.flatMap((suite) =>
    suite.changedChecks.map((check) => ({ suite, ...check })),
  );
  const hasFallen = ({ base, next }: ChangedCheck): boolean =>
    next.passed / next.of < base.passed / base.of;
  const mean = (
    head: string,
    field: keyof GroupStatistics["mean"],
    format: typeof formatCost,
  ): Column<ComparedSuite> => [
    head,
    ({ base, next }) => `${format(base.mean[field])} → ${format(next.mean[field])}`,
  ];
  return [
    tableOf(
      "Checks that changed",
      changed,
      [
        ["Suite", ({ suite }) => suiteLabel(comparison, suite)],
        [
          "Check",
          ({ suite, check, next }) =>
            next.passed < next.of
              ? { text: check, filter: { group: groupName(suite.next), check } }
              : check,
        ],
        ["Base", ({ base }) => `${base.passed}/${base.of}`],
        [
          "New",
          (row) => ({
            text: `${row.next.passed}/${row.next.of}`,
            tone: hasFallen(row) ? "bad" : "good",
          }),
        ],
      ],
      ["These point to a cause. They are not tested for chance one by one."],
    ),
    tableOf<ComparedSuite>("Means for one session, base → new", suites, [
      ["Suite", (suite) => suiteLabel(comparison, suite)],
      mean("Tokens", "tokens", formatTokens),
      mean("Cost", "costUsd", formatCost),
      mean("Time", "durationMs", formatTime),
    ]),
  ].filter(({ rows }) => rows.length > 0);
}
