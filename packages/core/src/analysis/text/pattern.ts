import { createContext, Script } from "node:vm";
import { codeOf, messageOf } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";

export const PATTERN_TIME_LIMIT_MS = 2000;
const MAX_PATTERN_LENGTH = 1000;
export const MAX_MATCHES = 1000;

export const patternField = nonEmptyText.max(MAX_PATTERN_LENGTH).superRefine((pattern, issues) => {
  try {
    new RegExp(pattern);
  } catch (error) {
    const message = `is not a JavaScript regular expression (${messageOf(error)}). Escape ( [ { + * ? with a backslash, inside single quotes.`;
    issues.addIssue({ code: "custom", message });
  }
});

export class PatternTooSlow extends Error {
  constructor(pattern: string) {
    super(
      `/${pattern}/ ran past the limit of ${PATTERN_TIME_LIMIT_MS / 1000}s. Avoid nested repeats such as (a+)+.`,
    );
  }
}

/** Takes `a+` and `a|b`; leaves `\b37\b`, which has only one way to match at each place. */
const MAY_BACKTRACK = /[*+?{|]/;
const QUICK_STEPS = 10_000_000;

/** The time limit costs a thread and milliseconds, which a search that is sure to be short can do without. */
function isQuick(pattern: string, texts: readonly string[]): boolean {
  const places = texts.reduce((sum, { length }) => sum + length, 0);
  return !MAY_BACKTRACK.test(pattern) && places * pattern.length < QUICK_STEPS;
}

let guard: { script: Script; context: { work?: () => unknown } } | undefined;

/** The first matches in each text. A backtracking pattern can only be interrupted from a vm script. */
export function matchAll(
  pattern: string,
  texts: readonly string[],
  ignoreCase = false,
): RegExpExecArray[][] {
  const expression = new RegExp(pattern, ignoreCase ? "gmi" : "gm");
  const firstMatches = (text: string): RegExpExecArray[] => {
    const matches: RegExpExecArray[] = [];
    for (const match of text.matchAll(expression)) if (matches.push(match) === MAX_MATCHES) break;
    return matches;
  };
  if (isQuick(pattern, texts)) return texts.map(firstMatches);
  guard ??= { script: new Script("work()"), context: createContext({}) };
  guard.context.work = () => texts.map(firstMatches);
  try {
    return guard.script.runInContext(guard.context, { timeout: PATTERN_TIME_LIMIT_MS });
  } catch (error) {
    const code = codeOf(error) ?? (error as { code?: string }).code;
    throw code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? new PatternTooSlow(pattern) : error;
  } finally {
    guard.context.work = undefined;
  }
}

export const isMatch = (pattern: string, text = ""): boolean =>
  (matchAll(pattern, [text])[0]?.length ?? 0) > 0;
