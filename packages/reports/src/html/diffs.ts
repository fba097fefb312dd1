import { decodeText } from "@dhelix-e2e/base/input";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import { type FileChange, readObject } from "@dhelix-e2e/sandbox/workspace";
import { structuredPatch } from "diff";
import { clip, counted } from "../model/wording.ts";

const MAX_LINES = 400;
const MAX_WIDTH = 400;
const MAX_EDITS = 2000;

/** `@` starts a hunk. A line's number is in the new file, or in the old one for a removed line. */
export type DiffLine = [mark: "+" | "-" | " " | "@", number: number, text: string];

export interface FileDiff {
  path: string;
  change: FileChange["change"];
  added: number;
  removed: number;
  lines: DiffLine[];
  /** Why lines are missing. */
  note?: string;
}

export const withoutLines = ({ path, change }: FileChange, note: string): FileDiff => ({
  path,
  change,
  added: 0,
  removed: 0,
  lines: [],
  note,
});

const isBinary = (bytes: Buffer): boolean =>
  bytes.includes(0) && !["fffe", "feff"].includes(bytes.toString("hex", 0, 2));

function wholeFile(mark: "+" | "-", text: string): DiffLine[] {
  return text === ""
    ? []
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((line, at) => [mark, at + 1, line]);
}

function diffLines(before: string, after: string): DiffLine[] {
  const patch =
    before !== "" &&
    after !== "" &&
    structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_EDITS });
  if (!patch) return [...wholeFile("-", before), ...wholeFile("+", after)];
  return patch.hunks.flatMap(({ oldStart, newStart, lines }, nth) => {
    let oldAt = oldStart;
    let newAt = newStart;
    const body = lines.flatMap((line): DiffLine[] => {
      if (line.startsWith("-")) return [["-", oldAt++, line.slice(1)]];
      if (line.startsWith("+")) return [["+", newAt++, line.slice(1)]];
      if (!line.startsWith(" ")) return [];
      oldAt++;
      return [[" ", newAt++, line.slice(1)]];
    });
    return nth > 0 ? [["@", 0, ""] satisfies DiffLine, ...body] : body;
  });
}

/** `objects` is the session's folder of file versions. */
export function fileDiff(objects: string, file: FileChange): FileDiff {
  const [before, after] = [file.before, file.after].map((hash) =>
    hash === undefined ? Buffer.alloc(0) : readObject(objects, hash),
  );
  if (!before || !after) {
    return withoutLines(file, "Its content was not kept: it is too large, or could not be read.");
  }
  if (isBinary(before) || isBinary(after)) return withoutLines(file, "A binary file.");
  const masker = new SecretMasker();
  const lines = diffLines(masker.text(decodeText(before)), masker.text(decodeText(after)));
  const count = (wanted: string): number => lines.filter(([mark]) => mark === wanted).length;
  const noChange =
    file.change === "modified" ? "Only its encoding or line endings changed." : "An empty file.";
  const rest =
    lines.length > MAX_LINES ? `And ${counted(lines.length - MAX_LINES, "more line")}.` : undefined;
  return {
    path: file.path,
    change: file.change,
    added: count("+"),
    removed: count("-"),
    lines: lines
      .slice(0, MAX_LINES)
      .map(([mark, number, text]) => [mark, number, clip(text, MAX_WIDTH)]),
    note: lines.length === 0 ? noChange : rest,
  };
}
