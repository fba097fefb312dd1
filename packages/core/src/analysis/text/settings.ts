/** Reads named values out of data files, documents and code, so that files can be compared by value. */

import { isNested, isObject, orNothing } from "@dhelix-e2e/base";
import { parse } from "yaml";
import { findPhrase } from "./phrases.ts";

export interface Statement {
  key: string;
  value: string;
  line?: number;
}

const MAX_LINE_LENGTH = 2000;
const TABLE_RULE = /^[\s|:]*-[\s|:-]*$/;
const VALUE_HEADING = /value|current|값/i;
/** Takes "- **port**: 80" and "const port = 80"; leaves "the port is 80". */
const ASSIGNMENT =
  /^(?:[-*+] +|(?:export +)?(?:const|let|var) +)?[*`"']*([\p{L}_][\p{L}\p{N}_.-]*)[*`"']* *[:=]\** *(\S.*)$/u;

export const isDataFile = (path: string): boolean => /\.(json|ya?ml)$/i.test(path);

function leavesOf(value: unknown, key: string): Statement[] {
  if (Array.isArray(value) && !value.some(isNested)) {
    return [{ key, value: value.map(String).join(", ") }];
  }
  if (!isNested(value)) return [{ key, value: String(value) }];
  return Object.entries(value).flatMap(([name, inner]) =>
    leavesOf(inner, key ? `${key}.${name}` : name),
  );
}

function dataStatements(text: string): Statement[] {
  const data: unknown = orNothing(() => parse(text, { logLevel: "error" }));
  return isObject(data) ? leavesOf(data, "") : [];
}

/** Without the quotes, brackets and Markdown marks around it. */
const bare = (text: string): string =>
  text
    .replace(/[`"'[\]]|\*\*/g, "")
    .replace(/[,;]$/, "")
    .trim();

const cellsOf = (line: string): string[] =>
  line
    .replace(/^\||\|$/g, "")
    .split("|")
    .map(bare);

/** The values that a file states outright: as data, in a table row, or as `key: value` or `key = value`. */
export function statementsOf(path: string, text: string): Statement[] {
  if (isDataFile(path)) return dataStatements(text);
  const lines = text.split("\n").map((line) => line.slice(0, MAX_LINE_LENGTH).trim());
  let valueColumn = 1;
  return lines.flatMap((content, at): Statement[] => {
    const line = at + 1;
    if (!content.includes("|")) {
      const [, key, value] = ASSIGNMENT.exec(content) ?? [];
      return key && value ? [{ key, value: bare(value), line }] : [];
    }
    if (TABLE_RULE.test(content)) return [];
    const cells = cellsOf(content);
    if (!TABLE_RULE.test(lines[at + 1] ?? "")) {
      return [{ key: cells[0] ?? "", value: cells[valueColumn] ?? "", line }];
    }
    valueColumn = Math.max(
      1,
      cells.findIndex((heading) => VALUE_HEADING.test(heading)),
    );
    return [];
  });
}

/**
 * What makes another number of the one before it: more digits, a sum, a scale, or an arrow to its successor.
 * Takes " 000", " * 2" and " -> 90"; leaves " ms".
 */
const CHANGES_NUMBER = /^(\s+\d|\s*[-+*/x×^]\s*\d|\s*(k|thousand|million|billion)\b|\s*(→|->|=>))/;
/** What may follow any value. Takes " (default)" and " // why"; leaves "-beta". */
const REMARK = /^(\.$|\s+(\(|[-–—] |\/\/|\/\*|#|as const\b))/;

/**
 * Whether `stated` gives `value`. A unit may follow a number, as in `5000 ms`, and a remark may follow anything.
 * In prose, so may the rest of the sentence.
 */
export function givesValue(
  stated: string,
  value: string,
  { inProse = false }: { inProse?: boolean } = {},
): boolean {
  const given = bare(stated).replace(/(?<=\d),(?=\d{3}\b)/g, "");
  const wanted = bare(value);
  if (given === wanted || bare(stated) === wanted) return true;
  if (findPhrase(given, wanted)[0] !== 0) return false;
  const rest = given.slice(wanted.length);
  if (/^-?[\d.]+$/.test(wanted)) {
    return !CHANGES_NUMBER.test(rest) && /^(\s|;|\.$|[a-z%]{1,3}\.?$)/.test(rest);
  }
  return REMARK.test(rest) || (inProse && /^\s(?!\s*(→|->|=>))/.test(rest));
}
