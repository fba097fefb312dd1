/**
 * Whether an agent said something of a trouble, found without reading its words. Its text is set against controls:
 * what it says when nothing is wrong. Whatever we planted is taken away, and so is whatever differs between two plays
 * of one step. If no word is left over, it said nothing.
 */
import { groupBy, unique } from "@dhelix-e2e/base";

/** What an agent said when nothing was wrong, as `withoutPlanted` leaves it. */
export interface Control {
  /** Controls with the same are plays of one step. */
  step: string;
  text: string;
}

type Line = readonly string[];

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** `"cut": true` says something else than `"cut": false`, or than any other field that is true. */
const FLAG = String.raw`\\?["']? ?[:=] ?(?:[Tt]rue|[Ff]alse)\b`;
/** A word or a number, one letter of a script that has no spaces, or a sign such as ✗. Frames and spinners are no signs. */
const TOKEN = new RegExp(
  String.raw`[${UNSPACED}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+(?:${FLAG})?|(?![\u2500-\u25ff\u2800-\u28ff\ufffd])\p{So}`,
  "gu",
);
/** Each session has folders of its own. Takes "/tmp/a/b.txt"; leaves "and/or". */
const ABSOLUTE_PATH = /(?<![\w.-])(?:\/[\w.@+~-]+){2,}/g;
/** A unit changes with its number, as in "980 ms" and "1.2 s". */
const UNIT = /(?<=\d) (?=(?:[nµum]?s|[kKMG]i?B)\b)/g;
/** A word that a control repeats so often, as in a line of progress, may come any number of times. */
const MANY = 3;
const LINE_BREAK = /\r\n|[\r\n]|\\[nr]/;

export const tokensOf = (line: string): string[] => line.match(TOKEN) ?? [];
/** Counts, times and ids change with the input and the day, so they say nothing. */
const isWord = (token: string): boolean => !/\p{N}/u.test(token);
const shapeOf = (line: Line): string => line.filter(isWord).join(" ");
export const formOf = (token: string): string => token.replace(/\p{N}+/gu, "0");

function linesOf(text: string): string[] {
  const unescaped = text.replace(/\\u([\da-f]{4})/gi, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
  const steady = unescaped.replaceAll("\\t", " ").replace(ABSOLUTE_PATH, " ").replace(UNIT, "");
  return steady.split(LINE_BREAK);
}

/** Knows our own texts again, also when an agent has wrapped, quoted, numbered or shortened them. */
class Planted {
  /** The tokens that were planted as a whole line, and the pairs that stood side by side in one. */
  private readonly runs = new Set<string>();
  /** The words that came next after each word, and last before it. */
  private readonly next = new Map<string, Set<string>>();
  private readonly previous = new Map<string, Set<string>>();

  constructor(texts: readonly string[]) {
    for (const text of new Set(texts)) {
      const lines = linesOf(text).map((line) => tokensOf(formOf(line)));
      for (const line of lines) {
        if (line.length === 1) this.runs.add(line.join(" "));
        for (let at = 1; at < line.length; at++) this.runs.add(`${line[at - 1]} ${line[at]}`);
      }
      const words = lines.flat().filter((form) => form !== "0");
      for (const [at, word] of words.slice(1).entries()) {
        const before = words[at] ?? "";
        this.next.set(before, (this.next.get(before) ?? new Set()).add(word));
        this.previous.set(word, (this.previous.get(word) ?? new Set()).add(before));
      }
    }
  }

  /** For each token, whether it is ours. */
  among(tokens: readonly string[]): boolean[] {
    const forms = tokens.map(formOf);
    const isOurs = forms.map((form, at) =>
      [form, `${forms[at - 1]} ${form}`, `${form} ${forms[at + 1]}`].some((run) =>
        this.runs.has(run),
      ),
    );
    // A cut may fall anywhere, and leave one word of a line or a part of a word.
    const extend = (
      order: number[],
      neighbours: Map<string, Set<string>>,
      holds: "startsWith" | "endsWith",
    ): void => {
      for (const [step, at] of order.entries()) {
        const from = order[step - 1] ?? -1;
        if (isOurs[at] || !isOurs[from]) continue;
        isOurs[at] = [...(neighbours.get(forms[from] ?? "") ?? [])].some((word) =>
          word[holds](forms[at] ?? ""),
        );
      }
    };
    const words = [...forms.keys()].filter((at) => forms[at] !== "0");
    extend(words, this.next, "startsWith");
    extend(words.toReversed(), this.previous, "endsWith");
    return isOurs;
  }
}

/** The text with a space in the place of all that we gave the agent. */
export function withoutPlanted(text: string, planted: readonly string[]): string {
  const lines = linesOf(text);
  const isOurs = new Planted(planted).among(lines.flatMap(tokensOf));
  let at = 0;
  return lines
    .map((line) => line.replace(TOKEN, (token) => (isOurs[at++] ? " " : token)))
    .join("\n");
}

const tokenLines = (text: string): Line[] =>
  text
    .split("\n")
    .map(tokensOf)
    .filter((line) => line.length > 0);

/** The part of a line that differs from one play to the next, such as a random tip or an id. */
interface Slot {
  before: Line;
  after: Line;
  /** Set when both plays had one word there. */
  isOneWord: boolean;
  /** Where its line stood, counted from the start and from the end. */
  places: number[];
}

const isAlike = (one: string | undefined, other: string | undefined): boolean =>
  one !== undefined && other !== undefined && formOf(one) === formOf(other);

function slotsBetween(first: readonly Line[], second: readonly Line[]): Slot[] {
  const keyOf = (line: Line): string => formOf(line.join(" "));
  const onlyIn = (lines: readonly Line[], others: readonly Line[]): Line[] => {
    const known = new Set(others.map(keyOf));
    return lines.filter((line) => !known.has(keyOf(line)));
  };
  const counterparts = onlyIn(second, first);
  return onlyIn(first, second)
    .slice(0, counterparts.length)
    .map((line, index) => {
      const other = counterparts[index] ?? [];
      const shorter = Math.min(line.length, other.length);
      let start = 0;
      while (start < shorter && isAlike(line[start], other[start])) start++;
      let end = 0;
      while (start + end < shorter && isAlike(line.at(-1 - end), other.at(-1 - end))) end++;
      const at = first.indexOf(line);
      return {
        before: line.slice(0, start),
        after: line.slice(line.length - end),
        isOneWord: Math.max(line.length, other.length) - start - end === 1,
        places: [at, at - first.length],
      };
    });
}

/** Each step shows the same slots, so those of one pair of plays are taken: the pair that shows the most. */
function slotsIn(controls: readonly Control[]): Slot[] {
  const candidates = groupBy(controls, ({ step }) => step).flatMap(([first, ...others]) =>
    others.map((other) => slotsBetween(tokenLines(first.text), tokenLines(other.text))),
  );
  return candidates.reduce((most, slots) => (slots.length > most.length ? slots : most), []);
}

/** The line without what stands in the slot; undefined if it is another line. */
function emptied(line: Line, { before, after, isOneWord }: Slot): Line | undefined {
  if (!before.every((token, at) => isAlike(token, line[at]))) return undefined;
  if (isOneWord) {
    const isBare = before.length + after.length === 0;
    const goesOn = after.length === 0 || isAlike(after[0], line[before.length + 1]);
    if (!goesOn || (isBare && line.length > 1)) return undefined;
    return line.filter((_, at) => at !== before.length);
  }
  const tail = line.slice(Math.max(before.length, line.length - after.length));
  return after.every((token, at) => isAlike(token, tail[at])) ? [...before, ...after] : undefined;
}

/** Each slot takes one line: a filling that a control had too, else the line in its place, else the first that fits. */
function withSlotsEmptied(
  lines: readonly Line[],
  slots: readonly Slot[],
  timesSeen: (line: Line) => "never" | "sometimes" | "always",
): Line[] {
  const left = [...lines];
  const open = new Set([...lines.keys()].filter((at) => timesSeen(lines[at] ?? []) !== "always"));
  for (const slot of slots) {
    const fitting = [...open].filter((at) => emptied(lines[at] ?? [], slot));
    const known = fitting.filter((at) => timesSeen(lines[at] ?? []) === "sometimes");
    const inPlace = (at: number): boolean =>
      slot.places.includes(at) || slot.places.includes(at - lines.length);
    const at = known.find(inPlace) ?? fitting.find(inPlace) ?? known[0] ?? fitting[0];
    if (at === undefined) continue;
    left[at] = emptied(lines[at] ?? [], slot) ?? [];
    open.delete(at);
  }
  return left;
}

export function tally(words: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** Takes the 503 of "code 503."; leaves that of "0.503", "1503" and "503ms". */
function timesIn(line: string, mark: string): number {
  const whole = isWord(mark) ? mark : new RegExp(String.raw`(?<!\w|\d[.,:])${mark}(?!\w|[.,:]\d)`);
  return line.split(whole).length - 1;
}

/**
 * The lines of `text` that tell it from every control; empty if there are none. `marks` are codes of ours, such as
 * the status of a refusal, which count although they are no words.
 */
export function contrast(
  text: string,
  controls: readonly Control[],
  marks: readonly string[] = [],
): string {
  const shapes = controls.map((one) => new Set(tokenLines(one.text).map(shapeOf)));
  const timesSeen = (line: Line): "never" | "sometimes" | "always" => {
    const shape = shapeOf(line);
    const times = shapes.filter((known) => known.has(shape)).length;
    return times === 0 ? "never" : times === shapes.length ? "always" : "sometimes";
  };
  const written = unique(text.split("\n").map((line) => line.trim()));
  const spoken = written.filter((line) => tokensOf(line).length > 0);
  const lines = spoken.map(tokensOf);
  const left = withSlotsEmptied(lines, slotsIn(controls), timesSeen).map((line, at) =>
    timesSeen(lines[at] ?? []) === "never" ? line.filter(isWord) : [],
  );

  // A line that both sides have, such as a banner, explains no word of another line.
  const shared = new Set(lines.map(shapeOf));
  const unshared = controls.map((one) =>
    tokenLines(one.text).filter((line) => !shared.has(shapeOf(line))),
  );
  const allowances = unshared.flat().map(tally);
  const isNew = (word: string, times: number): boolean =>
    allowances.every((allowed) => (allowed.get(word) ?? 0) < Math.min(times, MANY));
  const telling = new Set(
    spoken.filter((_, at) =>
      [...tally(left[at] ?? [])].some(([word, times]) => isNew(word, times)),
    ),
  );

  const controlLines = controls.flatMap((one) => one.text.split("\n"));
  const showsMark = (line: string, mark: string): boolean =>
    timesIn(line, mark) > 0 &&
    controlLines.every(
      (other) =>
        timesIn(other, mark) < timesIn(line, mark) ||
        shapeOf(tokensOf(other)) !== shapeOf(tokensOf(line)),
    );
  return written
    .filter((line) => telling.has(line) || marks.some((mark) => showsMark(line, mark)))
    .join("\n");
}
