// A comparison as every format shows it: the answer in words, and the tables below it.
import { groupBy } from "@dhelix-e2e/base";
import type { Fact } from "../content/head.ts";
import { groupName } from "../content/session-filter.ts";
import { type Cell, type Column, type Table, tableOf, toneOf } from "../content/table.ts";
import type { GroupStatistics } from "../model/schema.ts";
import {
  describeRate,
  describeSetup,
  formatCost,
  formatDate,
  formatRise,
  formatTime,
  formatTokens,
  NOTHING,
  percent,
  whole,
} from "../model/wording.ts";
import type { ChangedCheck, ComparedRun, ComparedSuite, Comparison } from "./comparison.ts";
import { type Means, type Measure, riseOf } from "./gates.ts";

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
  if (answer === "too few repeats") return "too many counted apart";
  return p === null ? "fixed replies" : formatP(p);
}

export function describeAnswer(comparison: Comparison): string {
  const missed = comparison.gates.filter(({ met }) => !met);
  const gates = missed.map(({ message }) => `Missed a gate. ${message}`);
  return [...gates, describeTests(comparison)].join(" ");
}

function describeTests({ answer, suites, together }: Comparison): string {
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
  const direction = answer === "regressed" ? -1 : 1;
  const rateOf = ({ counts, trials }: GroupStatistics): number => counts.passed / trials;
  const ratesShowIt =
    those.length > 0 &&
    those.every(({ base, next }) => Math.sign(rateOf(next) - rateOf(base)) === direction);
  const how = ratesShowIt
    ? `passes ${direction < 0 ? "less" : "more"} often`
    : `meets ${direction < 0 ? "fewer" : "more"} checks`;
  return those.length > 0
    ? `The new run ${how} in ${names}.`
    : `No suite shows it alone, but over all of them the new run ${how} (${formatP(together?.p ?? 1)}).`;
}

export function methodNote({ suites, threshold, riseThreshold, together }: Comparison): string[] {
  if (suites.every(({ p }) => p === null)) return [];
  const pooled =
    together?.p == null ? "" : ` All suites together: ${together.answer}, ${formatP(together.p)}.`;
  return [
    `Intervals are 95%. An exact test of passes and checks must reach p ≤ ${Number(threshold.toPrecision(2))} for a fall and ${Number(riseThreshold.toPrecision(2))} for a rise, so that equal agents are called different at most 5% of the time.${pooled}`,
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

function passesCell(group: GroupStatistics): Cell {
  const { counts, trials, passRate } = group;
  return `${counts.passed}/${trials}${passRate ? `, ${describeRate(group, passRate)}` : ""}`;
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

/** The answer in a few words, in which a missed gate comes first. */
export function headlineOf({ answer, gates }: Comparison): string {
  return gates.every(({ met }) => met) ? answer : `missed a gate; ${answer}`;
}

type Format = (value: number | null) => string;

function gateTable({ gates }: Comparison): Table {
  return tableOf("Gates", gates, [
    ["Gate", ({ message }) => message],
    [
      "Status",
      ({ met }) => (met ? { text: "met", tone: "good" } : { text: "missed", tone: "bad" }),
    ],
  ]);
}

function changedCheckTable(comparison: Comparison): Table {
  const changed = comparison.suites.flatMap((suite) =>
    suite.changedChecks.map((check) => ({ suite, ...check })),
  );
  const hasFallen = ({ base, next }: ChangedCheck): boolean =>
    next.passed / next.of < base.passed / base.of;
  return tableOf(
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
      ["Base", ({ base }) => `${base.passed}/${base.of}`, "figure"],
      [
        "New",
        (row) => ({
          text: `${row.next.passed}/${row.next.of}`,
          tone: hasFallen(row) ? "bad" : "good",
        }),
        "figure",
      ],
    ],
    ["These point to a cause. They are not tested for chance one by one."],
  );
}

function findingTable({ findings }: Comparison): Table {
  const rows = [
    ...findings.added.map((group) => ({ ...group, isNew: true })),
    ...findings.gone.map((group) => ({ ...group, isNew: false })),
  ];
  return tableOf("Findings that changed", rows, [
    [
      "Change",
      ({ isNew, finding: { severity }, sessions }) =>
        isNew
          ? { text: `new ${severity}`, tone: toneOf(severity), session: sessions[0] }
          : { text: "gone", tone: "good" },
    ],
    ["Rule", ({ agent, finding }) => `${finding.rule} (${agent})`],
    ["Example", ({ finding }) => finding.message],
  ]);
}

const fromTo = ({ base, next }: Means, format: Format): string =>
  `${format(base)} → ${format(next)}`;

function measureColumn(head: string, measure: Measure, format: Format): Column<ComparedSuite> {
  const cell = ({ measures }: ComparedSuite): string => {
    const rise = riseOf(measures[measure]);
    const change = rise !== null && Math.abs(rise) >= 0.0005 ? ` (${formatRise(rise)})` : "";
    return fromTo(measures[measure], format) + change;
  };
  return [head, cell];
}

function meansTable(comparison: Comparison): Table {
  const formatShare: Format = (share) => (share === null ? NOTHING : percent(share));
  return tableOf<ComparedSuite>("Means for one session, base → new", comparison.suites, [
    ["Suite", (suite) => suiteLabel(comparison, suite)],
    ["Checks held", ({ checksHeld }) => fromTo(checksHeld, formatShare)],
    measureColumn("Tokens", "tokens", formatTokens),
    measureColumn("Cost", "costUsd", formatCost),
    measureColumn("Exchanges", "exchanges", (count) => count?.toFixed(1) ?? NOTHING),
    [
      "Time",
      ({ base, next }) =>
        fromTo({ base: base.mean.durationMs, next: next.mean.durationMs }, formatTime),
    ],
  ]);
}

export function detailTables(comparison: Comparison): Table[] {
  const tables = [gateTable, changedCheckTable, findingTable, meansTable];
  return tables.map((table) => table(comparison)).filter(({ rows }) => rows.length > 0);
}
