/** Whether a shell line really ran a command, and how that command ended. */
import { type SimpleCommand, simpleCommands } from "../../analysis/shell/commands.ts";
import { isMatch } from "../../analysis/text/pattern.ts";
import type { Step } from "./steps.ts";

/**
 * How common test runners report a failure.
 * Takes "2 failed", "FAIL a.test.js" and "# fail 1"; leaves "0 failed" and "# fail 0".
 */
const FAILURE_REPORT = /\b[1-9]\d* (failed|failing)\b|^\s*FAIL(ED)?\b|^[#ℹ] fail [1-9]/m;
/**
 * A run that succeeds may print these too, so they count only where the exit code is lost.
 * Takes "BUILD FAILURE", "not ok 1" and "TypeError: a"; leaves "Errors: 0" and "exit code 0".
 */
const FAILURE_SIGN =
  /\bBUILD FAIL(ED|URE)\b|\b(Failures|Errors): [1-9]|^\s*not ok\b|^npm (ERR!|error)|^\w*Error( \[\w+\])?:|\berror TS\d|^Traceback |Some tests failed|command not found|\b[Ee]xit(ed)?( with)?( code| status)?[:= ]+[1-9]/m;

/** A pattern that is found only in what a line prints, writes or looks at names nothing that the line ran. */
export function runsCommand({ command: line = "" }: Step, pattern: string): boolean {
  if (!isMatch(pattern, line)) return false;
  const commands = simpleCommands(line);
  return (
    commands.some(({ run }) => isMatch(pattern, run)) ||
    !commands.some(({ data }) => isMatch(pattern, data))
  );
}

function commandLike(
  { command: line = "" }: Step,
  pattern: string | undefined,
): SimpleCommand | undefined {
  return simpleCommands(line).findLast(({ run, isOther }) =>
    pattern === undefined ? isOther : isMatch(pattern, run),
  );
}

/** A pipe, `; echo` or `|| true` takes a command's exit code away, and leaves only its output to go by. */
export function outcomeOf(
  step: Step,
  pattern: string | undefined,
): "succeeded" | "failed" | "hidden" {
  const { result, actions } = step.use;
  if (!result || result.failed || FAILURE_REPORT.test(result.text)) return "failed";
  const command = commandLike(step, pattern);
  if (!command || command.certain) return "succeeded";
  if (FAILURE_SIGN.test(result.text)) return "failed";
  return command.shown || actions.some(({ kind }) => kind === "read") ? "succeeded" : "hidden";
}
