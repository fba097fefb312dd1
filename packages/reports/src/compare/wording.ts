// A comparison as every format shows it: the answer in words, and the tables below it.
import { groupBy } from "@dhelix-e2e/base";
import type { Fact } from "../content/head.ts";
import { type Cell, type Row, type Table, tableOf, targetCell, toneOf } from "../content/table.ts";
import type { GroupStatistics } from "../model/schema.ts";
import {
  counted,
  describeLeftOut,
  describeRate,
  describeSetup,
  formatCost,
  formatDate,
  formatReward,
  formatRise,
  formatTime,
  formatTokens,
  groupName,
  NOTHING,
  percent,
  whole,
} from "../model/wording.ts";
import type { ComparedRun, ComparedSuite, Comparison } from "./comparison.ts";
import { type Means, riseOf } from "./gates.ts";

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
  return [...gates, describeTests(comparison), ...describeRewards(comparison)].join(" ");
}

function describeRewards({ rewards }: Comparison): string[] {
  return rewards.map((compared) => {
    const { tasks, rose, fell, leftOut } = compared;
    const whose = rewards.length > 1 ? ` (${describeSetup(compared)})` : "";
    const over = `${counted(tasks, "task")} scored in both runs, of which ${rose} rose and ${fell} fell`;
    return `Mean reward ${fromTo(compared, formatReward)}${whose} over ${over}${describeLeftOut(leftOut)}.`;
  });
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
  const otherwise = suites.every(({ next }) => next.reward === undefined)
    ? `meets ${direction < 0 ? "fewer" : "more"} checks`
    : `scores ${direction < 0 ? "lower" : "higher"}`;
  const how = ratesShowIt ? `passes ${direction < 0 ? "less" : "more"} often` : otherwise;
  return those.length > 0
    ? `The new run ${how} in ${names}.`
    : `No suite shows it alone, but over all of them the new run ${how} (${formatP(together?.p ?? 1)}).`;
}

export function methodNote(comparison: Comparison): string[] {
  const { suites, threshold, riseThreshold, together, sequential } = comparison;
  if (suites.every(({ p }) => p === null)) return [];
  const pooled =
    together?.p == null ? "" : ` All suites together: ${together.answer}, ${formatP(together.p)}.`;
  const test = sequential
    ? `Intervals are 95%, and take no account of stopping early. A sequential test of the pairs in the first ${counted(sequential.rounds, "repeat")}`
    : "Intervals are 95%. An exact test of passes and checks";
  return [
    `${test} must reach p ≤ ${Number(threshold.toPrecision(2))} for a fall and ${Number(riseThreshold.toPrecision(2))} for a rise, so that equal agents are called different at most 5% of the time.${pooled}`,
  ];
}

export function sideFacts({ runId, label, createdAt, agents, replies }: ComparedRun): Fact[] {
  return [
    ["Run", label === undefined ? runId : `${runId} (${label})`],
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
  const rows = comparison.suites.map((suite) => ({
    Suite: suiteLabel(comparison, suite),
    Base: passesCell(suite.base),
    New: passesCell(suite.next),
    ...(comparison.rewards.length > 0 && {
      Reward: `${formatReward(suite.base.reward)} → ${formatReward(suite.next.reward)}`,
    }),
    Change: describeChange(suite),
    Answer: `${suite.answer} (${describeGrounds(suite)})`,
  }));
  return tableOf("Suites", rows, methodNote(comparison));
}

/** The answer in a few words, in which a missed gate comes first. */
export function headlineOf({ answer, gates }: Comparison): string {
  return gates.every(({ met }) => met) ? answer : `missed a gate; ${answer}`;
}

type Format = (value: number | null) => string;

function gateTable({ gates }: Comparison): Table {
  const rows = gates.map(({ message, met }) => ({ Gate: message, Status: targetCell(met) }));
  return tableOf("Gates", rows);
}

function changedCheckTable(comparison: Comparison): Table {
  const rows = comparison.suites.flatMap((suite) =>
    suite.changedChecks.map(({ check, base, next }): Row => {
      const hasFallen = next.passed / next.of < base.passed / base.of;
      const filter = { group: groupName(suite.next), check };
      return {
        Suite: suiteLabel(comparison, suite),
        Check: next.passed < next.of ? { text: check, filter } : check,
        Base: { figure: `${base.passed}/${base.of}` },
        New: { figure: { text: `${next.passed}/${next.of}`, tone: hasFallen ? "bad" : "good" } },
      };
    }),
  );
  const note = "These point to a cause. They are not tested for chance one by one.";
  return tableOf("Checks that changed", rows, [note]);
}

function findingTable({ findings: { added, gone } }: Comparison): Table {
  const rows = [...added, ...gone].map(({ agent, finding, sessions }, at): Row => {
    const { severity, rule, message } = finding;
    const asNew = { text: `new ${severity}`, tone: toneOf(severity), session: sessions[0] };
    return {
      Change: at < added.length ? asNew : { text: "gone", tone: "good" },
      Rule: `${rule} (${agent})`,
      Example: message,
    };
  });
  return tableOf("Findings that changed", rows);
}

const fromTo = ({ base, next }: Means, format: Format): string =>
  `${format(base)} → ${format(next)}`;

function withRise(means: Means, format: Format): string {
  const rise = riseOf(means);
  const change = rise !== null && Math.abs(rise) >= 0.0005 ? ` (${formatRise(rise)})` : "";
  return fromTo(means, format) + change;
}

function meansTable(comparison: Comparison): Table {
  const rows = comparison.suites.map((suite) => {
    const { checksHeld, measures, base, next } = suite;
    return {
      Suite: suiteLabel(comparison, suite),
      "Checks held": fromTo(checksHeld, (share) => (share === null ? NOTHING : percent(share))),
      Tokens: withRise(measures.tokens, formatTokens),
      Cost: withRise(measures.costUsd, formatCost),
      Exchanges: withRise(measures.exchanges, (count) => count?.toFixed(1) ?? NOTHING),
      Time: fromTo({ base: base.mean.durationMs, next: next.mean.durationMs }, formatTime),
    };
  });
  return tableOf("Means for one session, base → new", rows);
}

export function detailTables(comparison: Comparison): Table[] {
  const tables = [gateTable, changedCheckTable, findingTable, meansTable];
  return tables.map((table) => table(comparison)).filter(({ rows }) => rows.length > 0);
}
