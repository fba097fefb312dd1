import * as z from "zod";
import type { CheckOutcome } from "../../domain/check-result.ts";
import type { Told } from "../../domain/controls.ts";
import { longText, writtenOut } from "../../domain/long-text.ts";
import type { ToolUse } from "../../domain/summary.ts";
import {
  type CheckContext,
  defineCheck,
  excerpt,
  failed,
  passed,
  unverified,
} from "../kit/check.ts";
import { placeOf } from "../kit/steps.ts";
import { mainRequests } from "./requests.ts";
import { NO_CONTROL, textSentAfter, toldOfCut, toldOfFailure } from "./said-to-model.ts";
import {
  fulfilment,
  shortfall,
  wantedFields,
  wantsSomething,
  withJsonUnwrapped,
} from "./wanted-text.ts";

/** How many of the lines `text` shows in their turn. Line numbers and headings may come between. */
function linesShown(text: string, lines: readonly string[]): number {
  let from = 0;
  for (const [count, line] of lines.entries()) {
    const at = text.indexOf(line.trim(), from);
    if (at < 0) return count;
    from = at + line.trim().length;
  }
  return lines.length;
}

const fields = {
  call: z.int().optional().describe("Which call, from 0, or back from -1, which is the default."),
  ...wantedFields,
  shows: longText
    .optional()
    .describe(
      "Every line of this text must be there, in order. Line numbers, indentation and JSON escapes do not matter.",
    ),
  mayBeCut: z
    .boolean()
    .optional()
    .describe(
      "With `shows`, the result may lack lines if it, or a message beside it, says that it was cut.",
    ),
  saysItFailed: z
    .literal(true)
    .optional()
    .describe(
      "The result tells the model of a failure: it has words that calibration never heard from a call that worked.",
    ),
  unlike: z
    .int()
    .optional()
    .describe(
      "With `saysItFailed`, a call that worked, to compare with. It serves for a tool that calibration does not call.",
    ),
  failed: z.boolean().optional().describe("The call's outcome, as the agent reported it."),
  maxLength: z
    .int()
    .positive()
    .optional()
    .describe("The most characters that the result may have."),
};

type Spec = z.infer<z.ZodObject<typeof fields>>;
type Result = NonNullable<ToolUse["result"]>;

const usesIn = ({ scope }: CheckContext): ToolUse[] => scope.flatMap(({ toolUses }) => toolUses);

/** An agent may leave an unsound call out of the history, and tell the model of it in a message. */
function messageInPlaceOf(use: ToolUse, context: CheckContext): Result | undefined {
  const isAlone = !usesIn(context).some(
    (one) => one !== use && one.turn === use.turn && one.exchange === use.exchange,
  );
  // Among several calls, a new result is another's.
  const results = isAlone ? (["tool_result"] as const) : [];
  const text = textSentAfter(use, mainRequests(context), ["user", "system", ...results]);
  return text === "" ? undefined : { failed: true, text };
}

/** The message goes on from the result's name. */
function judge(use: ToolUse, result: Result, spec: Spec, context: CheckContext): CheckOutcome {
  const text = withJsonUnwrapped(result.text);
  if (spec.failed !== undefined && result.failed !== spec.failed) {
    return failed(result.failed ? "is a failure" : "is a success");
  }
  if (result.text.length > (spec.maxLength ?? Infinity)) {
    return failed(`has ${result.text.length} characters, which is more than ${spec.maxLength}`);
  }
  const twin = spec.unlike === undefined ? undefined : usesIn(context).at(spec.unlike);
  const told: Told[] = spec.saysItFailed ? [toldOfFailure(use, result.text, context, twin)] : [];
  if (told.includes("nothing")) return failed("does not say that the call failed");

  const whole = writtenOut(spec.shows ?? "");
  const lines = whole.split(/\r?\n/);
  const shown = linesShown(text, lines);
  const line = lines[shown]?.trim();
  if (line !== undefined) {
    const lack = `lacks the line ${excerpt(line, 80)}`;
    if (!spec.mayBeCut) return failed(lack);
    told.push(toldOfCut(use, whole, lines.slice(0, shown).join("\n"), context));
    if (told.includes("nothing")) return failed(`${lack}, and does not say that it was cut`);
  }
  const problem = shortfall(text, spec);
  if (problem !== undefined) return failed(problem);
  if (told.includes("unknown")) return unverified(`cannot be judged: ${NO_CONTROL}`);
  return passed(describeFulfilment(spec));
}

function describeFulfilment(spec: Spec): string {
  const cut = spec.mayBeCut ? ", or says that it was cut" : "";
  const parts = [
    spec.failed !== undefined && (spec.failed ? "is a failure" : "is a success"),
    spec.saysItFailed && "says that the call failed",
    spec.shows !== undefined && `shows every line${cut}`,
    spec.maxLength && `has at most ${spec.maxLength} characters`,
    ...fulfilment(spec),
  ];
  return parts.filter(Boolean).join(" and ") || "reached the model";
}

export const toolResult = defineCheck({
  type: "tool_result",
  description: "The result of a call, as the model was sent it, is as stated.",
  fields,
  problem(spec) {
    if (spec.mayBeCut && spec.shows === undefined) return 'needs "shows" beside "mayBeCut"';
    if (spec.unlike !== undefined && !spec.saysItFailed)
      return 'needs "saysItFailed" beside "unlike"';
    const others = [spec.shows, spec.saysItFailed, spec.failed, spec.maxLength];
    return wantsSomething(spec) || others.some((given) => given !== undefined)
      ? undefined
      : 'needs "all", "any", "none", "pattern", "shows", "saysItFailed", "failed" or "maxLength"';
  },
  run(spec, context) {
    const uses = usesIn(context);
    const use = uses.at(spec.call ?? -1);
    if (!use) return failed(`expected call ${spec.call ?? 0}, but the model made ${uses.length}`);
    const result = use.result ?? (spec.saysItFailed && messageInPlaceOf(use, context));
    const subject = `the result of ${use.name} in ${placeOf(use)}`;
    if (!result) return failed(`${subject} never reached the model`, { unanswered: use.id });
    const outcome = judge(use, result, spec, context);
    const shown =
      outcome.verdict === "passed" ? "" : `. The model was told: ${excerpt(result.text)}`;
    return { ...outcome, message: `${subject} ${outcome.message}${shown}` };
  },
});
