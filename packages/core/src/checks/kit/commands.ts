/** Whether a shell line really ran a command, and how that command ended. */
import { spansByPattern, withSpansBlank } from "../../analysis/code/tokens.ts";
import { type SimpleCommand, simpleCommands } from "../../analysis/shell/commands.ts";
import { isMatch } from "../../analysis/text/pattern.ts";
import { excerpt } from "./check.ts";
import { type Action, isOpaque, placeOf } from "./steps.ts";

/** A test that passed may have any name. Takes "✔ locks after 3 failed logins" and "ok 1 - exits with code 1". */
const PASSED_TEST = /^\s*(?:ok\b|PASS(?:ED)?\b|[✓✔▶]|# Subtest:).*/gm;
/**
 * A runner's count of failed tests, as a field of its own.
 * Takes "Tests: 2 failed, 1 passed", "2 failing" and "# fail 1"; leaves "0 failed" and "after 3 failed logins".
 */
const FAILURE_TALLY =
  /(?:^|[:,;|=] | {2})[1-9]\d* (?:failed|failing)(?=\s*$|[,;]| [(|]| in \d)|^[#ℹ] fail [1-9]/m;
/** For a run with no calibration. Takes "Exit code: 0" and "Process exited with code 0"; leaves "Exit code: 1". */
const STATED_ZERO = /^\W*(?:process )?exit(?:ed with)?[ _]?code\W+0\b/im;
/**
 * A run that succeeds may print these too, so they count only where the exit code is lost.
 * Takes "BUILD FAILURE", "FAIL a.js", "not ok 1" and "TypeError: a"; leaves "Errors: 0".
 */
const FAILURE_SIGN =
  /^\s*FAIL(ED)?\b|\bBUILD FAIL(ED|URE)\b|\b(Failures|Errors): [1-9]|^\s*not ok\b|^npm (ERR!|error)|^\w*Error( \[\w+\])?:|\berror TS\d|^Traceback |Some tests failed|command not found/m;
/**
 * A runner's closing words, which speak for the whole run.
 * Takes "# fail 0", "Tests  4 passed (4)" and "BUILD SUCCESS"; leaves "# pass 3", which may stand above "# fail 1".
 */
const SUCCESS_REPORT =
  /^[#ℹ] fail 0$|\b0 (failed|failures)\b|^\s*Tests:? +\d+ passed|^=* ?\d+ passed.* in [\d.]+s|\bBUILD SUCCESS|^All tests passed|^test result: ok/m;
/** Speaks for one test, so it counts only where no line was cut. Takes "ok: adds" and "3 passing"; leaves "okay". */
const SUCCESS_SIGN = /^\s*(ok\b|PASS(ED)?\b|[✓✔]|OK$)|\b\d+ (passed|passing)\b/m;
/** Takes the "code: " of `echo "code: $?"` and of `printf 'code: %d' $?`. */
const ECHOED_LABEL = /\b(?:echo|printf) (?:-\w )?([^$%;&|\n]*)[$%]/g;
/** A line that ends in a number, as what `echo "code: $?"` printed does. */
const LABELLED_NUMBER = /^(.*?)\b(\d{1,3})\W?$/gm;

export type RunOutcome = "succeeded" | "failed" | "hidden";

function withoutComments(line: string): string {
  const comments = spansByPattern("line.sh", line).filter(({ kind }) => kind === "comment");
  return withSpansBlank(line, comments);
}

/** A pattern that is found only in a comment, or in what a line prints, writes or looks at, names nothing that it ran. */
export function runsCommand({ command: line = "" }: Action, pattern: string): boolean {
  if (!isMatch(pattern, line)) return false;
  const commands = simpleCommands(line);
  if (commands.some(({ run }) => isMatch(pattern, run))) return true;
  const isOnlyData = ({ data }: SimpleCommand): boolean => isMatch(pattern, data);
  return isMatch(pattern, withoutComments(line)) && !commands.some(isOnlyData);
}

/** The steps that ran a program, or one like `pattern`. */
export function runsOf(steps: readonly Action[], pattern: string | undefined): Action[] {
  const substitutes = ({ kind, command = "" }: Action): boolean =>
    kind === "run" && command.includes("=$(");
  return steps.filter(
    (step) =>
      (isOpaque(step) || substitutes(step)) &&
      step.use.result &&
      (pattern === undefined || runsCommand(step, pattern)),
  );
}

export const describeRun = (run: Action): string =>
  `${excerpt(run.command ?? "", 80)} in ${placeOf(run.use)}`;

/** Where a pattern fits no one command, as with `a=$(npm test)`, any command of the line may be meant. */
function commandsLike(step: Action, pattern: string | undefined): SimpleCommand[] {
  const commands = simpleCommands(step.command ?? "");
  const last = commands.findLast(({ run, isOther }) =>
    pattern === undefined ? isOther : isMatch(pattern, run),
  );
  return last ? [last] : commands;
}

/** Whether the model saw every line that the command printed. */
export function isShownWhole(step: Action, pattern: string | undefined): boolean {
  const lines = (step.use.result?.text ?? "").trimEnd().split("\n").length;
  const isReadBack = step.use.actions.some(({ kind }) => kind === "read");
  return commandsLike(step, pattern).every(
    ({ shown, linesKept }) => (shown || isReadBack) && lines < linesKept,
  );
}

/**
 * A known exit code is believed, whatever the command printed. A pipe, `; echo` or `|| true` takes the code away. The
 * output must then show that it succeeded: silence is no success, and signs of both outcomes show neither.
 */
export function outcomeOf(step: Action, pattern: string | undefined): RunOutcome {
  const { result } = step.use;
  if (!result || result.running) return "failed";
  const text = result.text.replace(PASSED_TEST, "");
  const countsFailures = FAILURE_TALLY.test(text);
  const commands = commandsLike(step, pattern);
  if (result.failed) {
    const last = simpleCommands(step.command ?? "").at(-1);
    const endsTheLine = commands.some(({ run }) => run === last?.run);
    return endsTheLine || countsFailures || !showsSuccess(step, pattern) ? "failed" : "hidden";
  }
  if (commands.every(({ certain }) => certain)) {
    const isKnown = step.exitCodesShow || STATED_ZERO.test(text);
    return countsFailures && !isKnown ? "failed" : "succeeded";
  }
  if (countsFailures) return "failed";
  const hasFailureSign = FAILURE_SIGN.test(text) || (echoedCode(step) ?? 0) > 0;
  if (hasFailureSign) return SUCCESS_REPORT.test(text) ? "hidden" : "failed";
  const isInDoubt = /\b[1-9]\d* fail/.test(text) && !SUCCESS_REPORT.test(text);
  return !result.unread && !isInDoubt && showsSuccess(step, pattern) ? "succeeded" : "hidden";
}

/** The last exit code that the line itself printed. Its label may be in any language, since the line spells it out. */
function echoedCode({ command = "", use }: Action): number | undefined {
  if (!/\$\?|PIPESTATUS/.test(command)) return undefined;
  const labels = [...command.matchAll(ECHOED_LABEL)].map(([, label = ""]) =>
    label.replace(/["']|\\n/g, "").trim(),
  );
  const lines = [...(use.result?.text ?? "").matchAll(LABELLED_NUMBER)].filter(([, label = ""]) =>
    labels.includes(label.trim()),
  );
  const code = lines.at(-1)?.[2];
  return code === undefined ? undefined : Number(code);
}

function showsSuccess(step: Action, pattern: string | undefined): boolean {
  const text = step.use.result?.text ?? "";
  const line = step.command ?? "";
  const keepsCode = commandsLike(step, pattern).every(({ piped }) => !piped);
  const echoesCode = line.includes("PIPESTATUS") || (keepsCode && line.includes("$?"));
  return (
    SUCCESS_REPORT.test(text) ||
    (echoesCode && echoedCode(step) === 0) ||
    (isShownWhole(step, pattern) && SUCCESS_SIGN.test(text))
  );
}
