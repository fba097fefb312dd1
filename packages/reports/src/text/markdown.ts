import { neutralize } from "@dhelix-e2e/base";
import { type Table, textOf } from "../content/table.ts";
import { clip } from "../model/wording.ts";
import { type Block, flatten, type TextDocument } from "./blocks.ts";

const MAX_INLINE = 600;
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
function inline(text: string): string {
  return neutralize(clip(text, MAX_INLINE))
    .replace(/\s+/g, " ")
    .trim()
    .replace(
      SPECIAL,
      (match, span?: string, word?: string) => span ?? (word ? code(word) : `\\${match}`),
    );
}

/** Columns are padded, so that the source reads as a table too. */
function table({ head, rows }: Pick<Table, "head" | "rows">): string {
  const cellText = (text: string): string => inline(text).replace(/\\?\|/g, "\\|");
  const [top = [], ...body] = [head, ...rows].map((row) =>
    row.map((cell) => cellText(textOf(cell))),
  );
  const widths = top.map((_, at) =>
    Math.min(MAX_PADDING, Math.max(3, ...[top, ...body].map((row) => row[at]?.length ?? 0))),
  );
  const line = (row: readonly string[]): string =>
    `| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`;
  return [top, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}

function headed(mark: string, title: string, blocks: readonly Block[]): string {
  // In a heading, a number starts no list.
  const text = inline(title).replace(/^(\d+)\\\./, "$1.");
  return [`${mark} ${text}`, ...blocks.map(written)].join("\n\n");
}

function written(block: Block): string {
  if (typeof block === "string") return inline(block);
  switch (block.kind) {
    case "section":
      return headed("##", block.title, block.blocks);
    case "entry":
      return headed("###", block.title, block.blocks);
    case "lines":
      return block.blocks.map(written).join("\n");
    case "list":
      return block.items.map((item) => `${block.indent}- ${inline(item)}`).join("\n");
    case "code": {
      const fence = fenceFor(block.text, 3);
      return `${fence}${block.language}\n${neutralize(block.text.trimEnd())}\n${fence}`;
    }
    case "table":
      return table(block.table);
  }
}

export const toMarkdown = ({ title, summary, sections }: TextDocument): string =>
  `${headed("#", title, flatten([summary, sections]))}\n`;
