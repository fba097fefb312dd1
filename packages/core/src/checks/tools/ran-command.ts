import * as z from "zod";
import { patternField } from "../../analysis/text/pattern.ts";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { describeRun, outcomeOf, runsOf } from "../kit/commands.ts";
import { changesFile, placeOf, stepsOf } from "../kit/steps.ts";

/**
 * For a prompt that says "run it". It judges that the agent did so, and not that the code works, so a run whose
 * outcome a pipe hid is still a run.
 */
export const ranCommand = defineCheck({
  type: "ran_command",
  fields: {
    command: patternField,
    beforeChanges: z.boolean().optional(),
    until: z.enum(["fails", "succeeds"]).optional(),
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
