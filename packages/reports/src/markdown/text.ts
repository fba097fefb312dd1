import { neutralize } from "@dhelix-e2e/base";
import type { Fact } from "../content/head.ts";
import { type Table, textOf } from "../content/table.ts";
import { clip, counted } from "../model/wording.ts";

const MAX_INLINE = 600;
const MAX_ROWS = 40;
const MAX_PADDING = 48;

const CODE_SPAN = /(?<![^ (])`[^`]+`(?![^ ),.:;])/;
/** A host would turn these into links, mentions or references, whatever their escapes. */
const LINKABLE_WORD = /(?<!\S)\S*(?::\/\/|www\.|@\w|#\d)\S*/;
const MARKUP =
  /[\\`*[\]<|~]|&(?=#?\w+;)|\$(?![\d.]+(?: |$))|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|#$|^>|^[#+=-](?!\d)|(?<=^\d+)[.)](?= |$)/u;
const SPECIAL = new RegExp(
  `(${CODE_SPAN.source})|(${LINKABLE_WORD.source})|${MARKUP.source}`,
  "giu",
);

const fenceFor = (text: string, least: number): string =>
  "`".repeat(
    (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least),
  );

function code(text: string): string {
  const fence = fenceFor(text, 1);
  const pad = text.includes("`") ? " " : "";
  return `${fence}${pad}${text}${pad}${fence}`;
}

/** Untrusted text on one line, with few enough escapes to read well in a terminal. */
export function inline(text: string): string {
  return neutralize(clip(text, MAX_INLINE))
    .replace(/\s+/g, " ")
    .trim()
    .replace(
      SPECIAL,
      (match, span?: string, word?: string) => span ?? (word ? code(word) : `\\${match}`),
    );
}

export function fenced(text: string, language = ""): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${neutralize(text.trimEnd())}\n${fence}`;
}

export const bullets = (lines: readonly string[], indent = ""): string =>
  lines.map((line) => `${indent}- ${inline(line)}`).join("\n");

export const factList = (facts: readonly Fact[], indent = ""): string =>
  bullets(
    facts.map(([label, value]) => `${label}: ${value}`),
    indent,
  );

/** Parts of a document. Those that are empty or false are left out. */
export type Blocks = string | false | null | undefined | readonly Blocks[];

const flatten = (blocks: Blocks): string[] =>
  typeof blocks === "string" ? [blocks].filter(Boolean) : (blocks || []).flatMap(flatten);

export function section(title: string, blocks: Blocks): Blocks {
  return flatten(blocks).length > 0 && [`## ${title}`, blocks];
}

/** One block, of which each part is a line. */
export const linesOf = (parts: Blocks): string => flatten(parts).join("\n");

export const documentOf = (blocks: Blocks): string => `${flatten(blocks).join("\n\n")}\n`;

/** The first items, and a line about the rest. Pull requests and step summaries limit what they take. */
export function firstOf<T>(
  items: readonly T[],
  limit: number,
  noun: string,
): [shown: T[], rest: string] {
  const rest = items.length - limit;
  return [
    items.slice(0, limit),
    rest > 0 ? `And ${counted(rest, `more ${noun}`)}, in the HTML and JSON reports.` : "",
  ];
}

/** Columns are padded, so that the source reads as a table too. */
export function longTableBlocks({ title, head, rows, notes }: Table, maxRows: number): string[] {
  const [shown, rest] = firstOf(rows, maxRows, "row");
  const cellText = (text: string): string => inline(text).replace(/\\?\|/g, "\\|");
  const [top = [], ...body] = [head, ...shown].map((row) =>
    row.map((cell) => cellText(textOf(cell))),
  );
  const widths = top.map((_, at) =>
    Math.min(MAX_PADDING, Math.max(3, ...[top, ...body].map((row) => row[at]?.length ?? 0))),
  );
  const line = (row: readonly string[]): string =>
    `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`;
  const lines = [top, widths.map((width) => "-".repeat(width)), ...body].map(line);
  return [`## ${inline(title)}`, lines.join("\n"), rest, ...notes.map(inline)];
}

export const tableBlocks = (table: Table): string[] => longTableBlocks(table, MAX_ROWS);
