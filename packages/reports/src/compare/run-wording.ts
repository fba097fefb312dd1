// How a run of several versions gives its answer, in every format.

import type { Table } from "../content/table.ts";
import type { Report } from "../model/schema.ts";
import { counted } from "../model/wording.ts";
import type { VersionComparison } from "./versions.ts";
import { answerTable, detailTables } from "./wording.ts";

/** The answer of a comparison, or else the verdict. A run that was cut short has no answer. */
export function headlineOfRun({ verdict, comparison }: Report): string {
  return comparison && verdict !== "unfinished" && verdict !== "cancelled"
    ? comparison.answer
    : verdict;
}

export function comparisonLines({ comparison, verdict, versions = [] }: Report): string[] {
  if (!comparison) return [];
  const { message, skipped } = comparison;
  const [base, ...others] = versions.map(({ ref, commit }) =>
    ref === "."
      ? `the checkout (${commit.slice(0, 7)} and any uncommitted work)`
      : `${ref} (${commit.slice(0, 7)})`,
  );
  return [
    `${verdict === "unfinished" ? "So far: " : ""}${message}`,
    `It compares ${others.join(" and ")} with ${base}.`,
    ...(skipped > 0 ? [`Once that was decided, it skipped ${counted(skipped, "session")}.`] : []),
  ];
}

export const comparisonWarnings = (all: readonly VersionComparison[]): string[] =>
  all.flatMap(({ comparison }) => comparison?.warnings ?? []);

export function comparisonTables(all: readonly VersionComparison[]): Table[] {
  return all.flatMap(({ agent, comparison }) => {
    if (!comparison) return [];
    const tables = [
      { ...answerTable(comparison), title: "Comparison" },
      ...detailTables(comparison),
    ];
    return tables.map((table) =>
      all.length > 1 ? { ...table, title: `${table.title}: ${agent}` } : table,
    );
  });
}
