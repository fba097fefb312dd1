import { groupBy } from "@dhelix-e2e/base";
import type { Estimate, Setup } from "../model/schema.ts";
import { setupOf } from "../model/sessions.ts";
import { describeSetup } from "../model/wording.ts";
import type { SessionFilter } from "./session-filter.ts";

export type Tone = "good" | "bad" | "warn" | "quiet";

/** Its text says everything; the rest only helps a format that can show more. */
export interface RichCell {
  text: string;
  tone?: Tone;
  /** The id of a session to link to. */
  session?: string;
  /** The sessions to link to. */
  filter?: SessionFilter;
  rate?: Estimate;
}

export type Cell = string | RichCell;

/** A table that Markdown and HTML both show. */
export interface Table {
  title: string;
  head: string[];
  /** The heads of the columns that hold figures, which are set to the right. */
  figures?: string[];
  rows: Cell[][];
  notes: string[];
}

export type Column<Row> = [head: string, cell: (row: Row) => Cell, kind?: "figure"];

export const textOf = (cell: Cell): string => (typeof cell === "string" ? cell : cell.text);

export function tableOf<Row>(
  title: string,
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  notes: string[] = [],
): Table {
  return {
    title,
    head: columns.map(([head]) => head),
    figures: columns.filter(([, , kind]) => kind === "figure").map(([head]) => head),
    rows: rows.map((row) => columns.map(([, cell]) => cell(row))),
    notes,
  };
}

/** Only for a run that has several; otherwise the report's head says it. */
export function setupColumn<Row>(all: readonly Setup[], pick: (row: Row) => Setup): Column<Row>[] {
  return groupBy(all, setupOf).length > 1
    ? [["Agent and replies", (row) => describeSetup(pick(row))]]
    : [];
}

export function toneOf(verdict: string): Tone {
  if (["passed", "completed", "improved"].includes(verdict)) return "good";
  if (["failed", "diverged", "regressed", "error"].includes(verdict)) return "bad";
  return ["errored", "unverified", "too few repeats", "warning"].includes(verdict)
    ? "warn"
    : "quiet";
}

export const verdictCell = (verdict: string, session?: string): RichCell => ({
  text: verdict,
  tone: toneOf(verdict),
  session,
});
