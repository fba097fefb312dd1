/** What a report says, apart from how it is written down. All text in it is plain, and untrusted. */
import type { Fact } from "../content/head.ts";
import type { Table, Tone } from "../content/table.ts";
import { counted } from "../model/wording.ts";

const MAX_ROWS = 40;

/** A string is a paragraph. */
export type Block =
  | string
  | { kind: "section"; title: string; blocks: Block[] }
  | { kind: "entry"; title: string; tone: Tone; blocks: Block[] }
  | { kind: "lines"; blocks: Block[] }
  | { kind: "list"; items: readonly string[]; indent: string }
  | { kind: "code"; text: string; language: string }
  | { kind: "table"; table: Pick<Table, "head" | "rows"> };

/** Those that are empty or false are left out. */
export type Blocks = Block | false | null | undefined | readonly Blocks[];

export interface TextDocument {
  title: string;
  /** With it, the title is a verdict. */
  tone?: Tone;
  summary: Blocks;
  /** The weightiest first. */
  sections: Blocks;
}

const isSeveral = (blocks: Blocks): blocks is readonly Blocks[] => Array.isArray(blocks);

export function flatten(blocks: Blocks): Block[] {
  if (isSeveral(blocks)) return blocks.flatMap(flatten);
  return blocks ? [blocks] : [];
}

export function section(title: string, parts: Blocks): Blocks {
  const blocks = flatten(parts);
  return blocks.length > 0 && { kind: "section", title, blocks };
}

/** One failure, finding or bug of a section. */
export function entry(title: string, tone: Tone, parts: Blocks): Block {
  return { kind: "entry", title, tone, blocks: flatten(parts) };
}

/** The parts, with no blank line between them. */
export function linesOf(parts: Blocks): Blocks {
  const blocks = flatten(parts);
  return blocks.length > 0 && { kind: "lines", blocks };
}

export const fenced = (text: string, language = ""): Block => ({ kind: "code", text, language });

export const bullets = (items: readonly string[], indent = ""): Blocks =>
  items.length > 0 && { kind: "list", items, indent };

export const factList = (facts: readonly Fact[], indent = ""): Blocks =>
  bullets(
    facts.map(([label, value]) => `${label}: ${value}`),
    indent,
  );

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

export function longTableBlocks({ title, head, rows, notes }: Table, maxRows: number): Blocks {
  const [shown, rest] = firstOf(rows, maxRows, "row");
  return section(title, [{ kind: "table", table: { head, rows: shown } }, rest, notes]);
}

export const tableBlocks = (table: Table): Blocks => longTableBlocks(table, MAX_ROWS);
