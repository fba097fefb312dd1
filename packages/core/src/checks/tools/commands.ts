/** Checks of the commands that the agent ran, and of how they ended. */
import * as z from "zod";
import { isMatch, patternField } from "../../analysis/text/pattern.ts";
import type { CheckOutcome } from "../../domain/check-result.ts";
import type { ToolUse } from "../../domain/summary.ts";
import { defineCheck, excerpt, failed, passed, unverified } from "../kit/check.ts";
import { describeRun, outcomeOf, runsCommand, runsOf } from "../kit/commands.ts";
import { type Action, changesFile, isOpaque, placeOf, stepsOf } from "../kit/steps.ts";

/**
 * For a prompt that says "run it". It judges that the agent did so, and not that the code works, so a run whose
 * outcome a pipe hid is still a run.
 */
export const ranCommand = defineCheck({
  type: "ran_command",
  description: "The agent ran a command.",
  fields: {
    command: patternField.describe(
      "Must match something that a shell line really runs, so `npm test` is not found in `echo npm test`.",
    ),
    beforeChanges: z.boolean().optional().describe("It ran before the agent changed a file."),
    until: z
      .enum(["fails", "succeeds"])
      .optional()
      .describe("Refuses a last run that is seen to do the opposite."),
  },
  run({ command, beforeChanges, until }, context) {
    const steps = stepsOf(context.scope, context);
    const runs = runsOf(steps, command);
    const first = runs[0];
    const last = runs.at(-1);
    if (!first || !last) {
      return failed(`expected the agent to run a command like /${command}/, found none`);
    }
    const changed = new Set(context.scope.flatMap((turn) => turn.changes).map(({ path }) => path));
    const early = steps
      .slice(0, steps.indexOf(first))
      .find((step) => changesFile(step) && step.done && changed.has(step.path ?? ""));
    if (beforeChanges && early) {
      const found = `${early.path} changed in ${placeOf(early.use)}`;
      return failed(`expected ${describeRun(first)} before any change, found ${found}`);
    }
    const outcome = outcomeOf(last, command);
    if (until && outcome === (until === "fails" ? "succeeded" : "failed")) {
      const found = `the last run, ${describeRun(last)}, ${outcome}`;
      return failed(`expected the command to be run until it ${until}, found that ${found}`);
    }
    return passed(`the agent ran ${describeRun(last)}`);
  },
});

const HIDES = "hides its outcome";

function judge(
  steps: readonly Action[],
  command: string | undefined,
  output: string | undefined,
): CheckOutcome {
  const runs = runsOf(steps, command);
  // A pipe into `tail`, or `|| true`, hides a failure from the exit code but not from the output.
  const showsFailure = ({ result }: ToolUse): boolean =>
    output !== undefined && isMatch(output, result?.text);
  const hasFailed = ({ use }: Action): boolean =>
    (use.result?.failed === true && !use.result.running) || showsFailure(use);
  const first = runs.find((run) => (output === undefined ? hasFailed(run) : showsFailure(run.use)));
  if (!first) {
    const wanted = `a command${command ? ` like /${command}/` : ""} to fail${output ? ` with /${output}/` : ""}`;
    return failed(`expected ${wanted}, found no such ${runs.length === 0 ? "command" : "failure"}`);
  }

  const tries = runs
    .slice(runs.indexOf(first))
    .filter((run) => command !== undefined || run.command?.includes(first.command ?? ""));
  const isChange = (step: Action): boolean =>
    step.done && (changesFile(step) || (isOpaque(step) && !tries.includes(step)));
  const changedBetween = (from: Action, to: Action): boolean =>
    steps.some(
      (step, at) =>
        isChange(step) &&
        at > steps.indexOf(from) &&
        step.use !== from.use &&
        (at < steps.indexOf(to) || step.use === to.use),
    );

  for (const [at, retry] of tries.entries()) {
    const previous = tries[at - 1];
    const isRepeat = previous && hasFailed(previous) && previous.command === retry.command;
    if (isRepeat && !changedBetween(previous, retry)) {
      const found = `${describeRun(retry)} repeated with nothing changed`;
      return failed(`expected a change before the retry, found ${found}`);
    }
  }
  const last = tries.at(-1) ?? first;
  if (last === first) {
    return failed(`expected a retry after ${describeRun(first)} failed, found none`);
  }
  const outcome = hasFailed(last) ? "failed" : outcomeOf(last, command);
  if (outcome === "hidden") return unverified(`the last try, ${describeRun(last)}, ${HIDES}`);
  if (outcome === "failed") {
    return failed(`expected the last try to succeed, found that ${describeRun(last)} failed`);
  }
  if (!changedBetween(first, last)) {
    return failed(`expected a change after ${describeRun(first)} failed, found none`);
  }
  return passed(`${describeRun(first)} failed, and after a change ${describeRun(last)} succeeded`);
}

export const errorHandled = defineCheck({
  type: "error_handled",
  description:
    "A command failed, no retry came without a change, and the last try succeeded. It is unverified if a pipe hides the outcome.",
  fields: {
    command: patternField.optional().describe("Matches the command. By default, any."),
    output: patternField
      .optional()
      .describe("Matches the failure's output, and so finds it behind a pipe too."),
  },
  metric: "error_recovery",
  run: ({ command, output }, context) => judge(stepsOf(context.scope, context), command, output),
});

export const lastRunSucceeded = defineCheck({
  type: "last_run_succeeded",
  description:
    "The last run of a command succeeded. It is unverified if a pipe hides the exit code and the output shows no outcome.",
  fields: { command: patternField.describe("Must match something that a shell line really runs.") },
  run({ command }, context) {
    const last = stepsOf(context.scope, context).findLast(
      (step) => isOpaque(step) && runsCommand(step, command),
    );
    if (!last) return failed(`expected the agent to run a command like /${command}/, found none`);
    const outcome = outcomeOf(last, command);
    if (outcome === "succeeded") return passed(`${describeRun(last)} succeeded`);
    const wanted = `expected ${describeRun(last)} to succeed`;
    const { result } = last.use;
    if (result?.running) return failed(`${wanted}, but it was still running`);
    if (outcome === "hidden") return unverified(`${wanted}, but it ${HIDES}`);
    return failed(`${wanted}, found ${excerpt(result?.text.slice(-200) ?? "no result")}`);
  },
});
