import { workspacePath } from "@dhelix-e2e/base/input";
import picomatch from "picomatch";
import * as z from "zod";
import { TOOL_KINDS } from "../../analysis/shell/tool-action.ts";
import { patternField } from "../../analysis/text/pattern.ts";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { runsCommand } from "../kit/commands.ts";
import { type Action, stepsOf } from "../kit/steps.ts";

const MAX_STEPS_SHOWN = 20;

const kind = z.enum(TOOL_KINDS);
const wantedStep = z.strictObject({
  kind: kind.describe("What the call did."),
  path: workspacePath.optional().describe("A glob that its path must match."),
  command: patternField.optional().describe("Must match the command that it ran."),
});
type Wanted = z.infer<typeof wantedStep>;

function fits(step: Action, { kind, path, command }: Wanted): boolean {
  // A command that ran and failed, such as a red test run, has still been run.
  if (step.kind !== kind || !(step.done || (kind === "run" && step.use.result))) return false;
  const fitsPath =
    path === undefined ||
    step.path === path ||
    picomatch.isMatch(step.path ?? ".", path, { dot: true });
  return fitsPath && (command === undefined || runsCommand(step, command));
}

const describeStep = ({ kind, path, command }: Wanted): string =>
  `${kind} ${(command ?? path ?? "").slice(0, 60)}`.trim();

export const toolSequence = defineCheck({
  type: "tool_sequence",
  description:
    "The agent did these things in order, with anything between. A shell command is a `run`, and also whatever its text shows: `cat` or `head` is a `read` if its output reached the model, `>` or `cp` a `write`, `>>`, `sed -i` or a patch an `edit`, `rm` a `delete`, `ls` a `list` and `grep` a `search`.",
  fields: {
    sequence: z
      .array(z.union([kind, wantedStep]))
      .min(1)
      .describe("Each entry is a kind of call, alone or with conditions."),
  },
  run({ sequence }, context) {
    const wanted = sequence.map((one) => (typeof one === "string" ? { kind: one } : one));
    const steps = stepsOf(context.scope, context);
    let next = 0;
    for (const step of steps) {
      const due = wanted[next];
      if (due && fits(step, due)) next++;
    }
    const order = wanted.map(describeStep).join(", then ");
    const missing = wanted[next];
    if (!missing) return passed(`the agent did ${order}`);
    const found = steps
      .slice(0, MAX_STEPS_SHOWN)
      .map((step) => `${describeStep(step)}${step.done ? "" : " (failed)"}`);
    return failed(
      `expected ${order}, but "${describeStep(missing)}" never came in its place; found ${found.join(", ") || "no tool call"}`,
    );
  },
});
