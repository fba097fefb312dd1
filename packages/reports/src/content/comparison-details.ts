// The tables below a comparison's answer.
import type { ChangedCheck, ComparedSuite, Comparison } from "../compare/comparison.ts";
import { type Means, type Measure, riseOf } from "../compare/measures.ts";
import {
  formatCost,
  formatRise,
  formatTime,
  formatTokens,
  NOTHING,
  percent,
} from "../model/wording.ts";
import { suiteLabel } from "./comparison.ts";
import { groupName } from "./session-filter.ts";
import { type Column, type Table, tableOf, toneOf } from "./table.ts";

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
