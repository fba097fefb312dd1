/** Writes a document for someone at a terminal, whose eye rests on the last lines. */
import { neutralize } from "@dhelix-e2e/base";
import picocolors from "picocolors";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { type Cell, type Table, type Tone, textOf } from "../content/table.ts";
import { type Block, flatten, type TextDocument } from "./blocks.ts";

export interface Terminal {
  columns: number;
  hasColour: boolean;
}

/** Longer lines of prose are hard to read. */
const MAX_PROSE = 110;
const MIN_COLUMNS = 20;
const GAP = "  ";

const COLOURS = { good: "green", bad: "red", warn: "yellow", quiet: "dim" } as const;
const MARKS = { good: "✓", bad: "✗", warn: "!", quiet: "·" } as const;
const DIFF_TONES: Record<string, Tone> = { "-": "bad", "+": "good" };

const oneLine = (text: string): string => neutralize(text).replace(/\s+/g, " ").trim();
const indented = (lines: readonly string[]): string[] => lines.map((line) => line && GAP + line);
const spaced = (parts: readonly string[][]): string[] =>
  parts.filter((part) => part.length > 0).flatMap((part, at) => (at > 0 ? ["", ...part] : part));

export class TerminalWriter {
  private readonly colours: ReturnType<typeof picocolors.createColors>;
  private readonly columns: number;

  constructor({ columns, hasColour }: Terminal) {
    this.colours = picocolors.createColors(hasColour);
    this.columns = Math.max(MIN_COLUMNS, columns);
  }

  /** A verdict comes last, and the other parts in reverse, so that the weightiest stands next to it. */
  document({ title, tone, summary, sections }: TextDocument): string {
    if (!tone) {
      const whole: Block = { kind: "section", title, blocks: flatten([summary, sections]) };
      return `${this.block(whole, this.columns).join("\n")}\n`;
    }
    const parts = flatten(sections);
    const failures = parts
      .flatMap((part) => (typeof part === "object" && part.kind === "section" ? part.blocks : []))
      .filter((one) => typeof one === "object" && one.kind === "entry")
      .filter((one) => one.tone === "bad");
    const names = failures.length > 1 ? failures : [];
    const lines = spaced([
      ...parts.toReversed().map((part) => this.block(part, this.columns)),
      [this.paint("quiet", "─".repeat(Math.min(MAX_PROSE, this.columns)))],
      names.flatMap((one) => this.marked(one.tone, one.title)),
      ...flatten(summary)
        .toReversed()
        .map((part) => this.block(part, this.columns)),
      this.marked(tone, title).map(this.colours.bold),
    ]);
    return `\n${lines.join("\n")}\n`;
  }

  /** A line that starts with the sign of its tone, which says the same without colour. */
  marked(tone: Tone, text: string, width = this.columns): string[] {
    return this.hanging(`${MARKS[tone]} `, oneLine(text), width).map((line) =>
      this.paint(tone, line),
    );
  }

  private paint(tone: Tone | undefined, text: string): string {
    return tone && text ? this.colours[COLOURS[tone]](text) : text;
  }

  /** A long word, such as a path, is left whole, so that it can be copied. */
  private hanging(lead: string, text: string, width: number): string[] {
    const lines = wrapAnsi(text, Math.min(MAX_PROSE, width) - lead.length).split("\n");
    return lines.map((line, at) => (at === 0 ? lead : " ".repeat(lead.length)) + line);
  }

  private block(block: Block, width: number): string[] {
    if (typeof block === "string") return this.hanging("", oneLine(block), width);
    switch (block.kind) {
      case "section": {
        const title = this.block(block.title, width).map(this.colours.underline);
        return spaced([
          title.map(this.colours.bold),
          ...block.blocks.map((one) => this.block(one, width)),
        ]);
      }
      case "entry": {
        const body = block.blocks.map((one) => this.block(one, width - GAP.length));
        const title = this.marked(block.tone, block.title, width).map(this.colours.bold);
        return [...title, ...indented(spaced(body))];
      }
      case "lines":
        return block.blocks.flatMap((one) => this.block(one, width));
      case "list":
        return block.items.flatMap((item) =>
          this.hanging(`${block.indent}- `, oneLine(item), width),
        );
      case "code":
        return indented(this.code(block.text, block.language, width - GAP.length));
      case "table":
        return this.table(block.table, width);
    }
  }

  /** A command is never broken, so that it can be copied. */
  private code(text: string, language: string, width: number): string[] {
    const lines = neutralize(text.trimEnd()).split("\n");
    if (language === "sh") return lines.map(this.colours.cyan);
    const bar = this.paint("quiet", "│ ");
    return lines.flatMap((line) => {
      const tone = language === "diff" ? DIFF_TONES[line.charAt(0)] : undefined;
      const rows = wrapAnsi(line.replaceAll("\t", GAP), width - 2, { trim: false, hard: true });
      return rows.split("\n").map((row) => bar + this.paint(tone, row));
    });
  }

  private cell(cell: Cell): string {
    return this.paint(typeof cell === "string" ? undefined : cell.tone, oneLine(textOf(cell)));
  }

  /** Where the columns do not fit, each row is a paragraph that names its cells. */
  private table({ head, rows }: Pick<Table, "head" | "rows">, width: number): string[] {
    const names = head.map((name) => this.paint("quiet", oneLine(name)));
    const body = rows.map((row) => row.map((cell) => this.cell(cell)));
    const grid = [names, ...body];
    const widths = head.map((_, at) => Math.max(...grid.map((row) => stringWidth(row[at] ?? ""))));
    const padded = (cell: string, at: number): string =>
      cell + " ".repeat((widths[at] ?? 0) - stringWidth(cell));
    const lines = grid.map((row) => row.map(padded).join(GAP).trimEnd());
    if (lines.every((line) => stringWidth(line) <= width)) return lines;
    return body.flatMap(([first = "", ...rest]) => {
      const facts = rest.map((cell, at) => `${names[at + 1]} ${cell}`);
      return [...this.hanging("", first, width), ...this.hanging(GAP, facts.join(" · "), width)];
    });
  }
}
