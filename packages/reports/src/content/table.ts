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

/** Its cells by the heads of their columns. */
export type Row = Record<string, Cell | { figure: Cell }>;

export const textOf = (cell: Cell): string => (typeof cell === "string" ? cell : cell.text);

const isFigure = (cell: Row[string]): cell is { figure: Cell } =>
  typeof cell === "object" && "figure" in cell;

/** All the rows have the same columns. */
export function tableOf(title: string, rows: readonly Row[], notes: string[] = []): Table {
  const columns = Object.entries(rows[0] ?? {});
  return {
    title,
    head: columns.map(([head]) => head),
    figures: columns.filter(([, cell]) => isFigure(cell)).map(([head]) => head),
    rows: rows.map((row) =>
      Object.values(row).map((cell) => (isFigure(cell) ? cell.figure : cell)),
    ),
    notes,
  };
}

/** Only for a run that has several; otherwise the report's head says it. */
export function setupColumn(all: readonly Setup[]): (setup: Setup) => Row {
  if (groupBy(all, setupOf).length === 1) return () => ({});
  return (setup) => ({ "Agent and replies": describeSetup(setup) });
}

export function toneOf(verdict: string): Tone {
  if (["passed", "completed", "improved"].includes(verdict)) return "good";
  if (["failed", "diverged", "regressed", "error"].includes(verdict)) return "bad";
  return ["errored", "unverified", "too few repeats", "warning", "damaged"].includes(verdict)
    ? "warn"
    : "quiet";
}

export const verdictCell = (verdict: string): Cell => ({ text: verdict, tone: toneOf(verdict) });

export const targetCell = (isMet: boolean | null): Cell =>
  isMet ? { text: "met", tone: "good" } : { text: "missed", tone: "bad" };
