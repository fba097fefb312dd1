import { formatVersion, nonEmptyText, refusing } from "@dhelix-e2e/base/input";
import { FINISHES, formsProblem, REPLY_FORMS, SPOILS } from "@dhelix-e2e/fixtures";
import * as z from "zod";
import { patternField } from "../analysis/text/pattern.ts";
import { longText } from "../domain/long-text.ts";

const MAX_REPEAT = 1000;

const verbs = {
  write: z
    .strictObject({
      path: nonEmptyText,
      content: longText.optional(),
      from: nonEmptyText.optional(),
    })
    .refine(
      ({ content, from }) => (content === undefined) !== (from === undefined),
      'needs either "content" or "from"',
    )
    .optional(),
  edit: z.strictObject({ path: nonEmptyText, old: z.string().min(1), new: z.string() }).optional(),
  read: nonEmptyText.optional(),
  search: nonEmptyText.optional(),
  run: nonEmptyText.optional(),
  mcp: z
    .strictObject({
      tool: z.string().min(1),
      arguments: z.record(z.string(), z.unknown()).optional(),
    })
    .optional(),
  call: z
    .strictObject({
      name: nonEmptyText,
      arguments: z.union([z.record(z.string(), z.unknown()), z.string()]).optional(),
    })
    .optional(),
};

const VERBS = Object.keys(verbs);
const countOf = (keys: readonly string[], given: object): number =>
  keys.filter((key) => key in given).length;

export const hasVerb = (given: object): boolean => countOf(VERBS, given) > 0;

const actionFields = { ...verbs, spoil: z.enum(SPOILS).optional() };

export const action = z
  .strictObject(actionFields)
  .refine((given) => countOf(VERBS, given) === 1, `must hold exactly one of ${VERBS.join(", ")}`);

const tokens = z.int().nonnegative().optional();

const replyFields = {
  ...actionFields,
  parallel: z.array(action).min(1).optional(),
  say: z.string().optional(),
  think: nonEmptyText.optional(),
  recall: patternField.optional(),
  finish: z.enum(FINISHES).optional(),
  usage: z.strictObject({ input: tokens, output: tokens, cached: tokens }).optional(),
  form: z
    .array(z.enum(REPLY_FORMS.map(({ id }) => id)))
    .superRefine(refusing(formsProblem))
    .optional(),
  refuse: z.strictObject({ status: z.int().min(400).max(599), message: nonEmptyText }).optional(),
  optional: z.boolean().optional(),
  repeat: z.union([z.int().positive().max(MAX_REPEAT), z.literal("forever")]).optional(),
};

/** A step does at most one of these. */
const DEEDS = [...VERBS, "parallel", "delegate", "refuse", "steps"];
const WORDS = ["say", "think", "recall"];
const REPLY_DETAILS = [...WORDS, "finish", "usage", "form", "subagents"];

function stepProblem(step: { repeat?: unknown }): string | undefined {
  const deeds = countOf(DEEDS, step);
  if (deeds > 1) return `must hold exactly one of ${DEEDS.join(", ")}`;
  if (deeds + countOf(WORDS, step) === 0) {
    return `must hold one of ${[...DEEDS, ...WORDS].join(", ")}`;
  }
  if ("spoil" in step && !hasVerb(step)) return 'has no call for "spoil" to spoil';
  const isNoReply = "refuse" in step || "steps" in step;
  const detail = REPLY_DETAILS.find((key) => key in step);
  if (isNoReply && detail) return `cannot hold "${detail}" beside "refuse" or "steps"`;
  if ("steps" in step && step.repeat === "forever") return "can repeat only a single step forever";
  return undefined;
}

export const plainStep = z.strictObject(replyFields).superRefine(refusing(stepProblem));
type PlainStep = z.infer<typeof plainStep>;

/** Whether an agent that gets this reply has no reason to ask for another. */
function endsTurn(step: PlainStep): boolean {
  const isWhole = (step.finish ?? "stop") === "stop";
  const hasWords = Boolean(step.say?.trim() || step.recall);
  return step.repeat === "forever" || (countOf(DEEDS, step) === 0 && isWhole && hasWords);
}

function endsProperly(steps: readonly (PlainStep & { steps?: PlainStep[] })[]): boolean {
  const flat = steps.flatMap((step) => step.steps ?? step);
  const last = flat.at(-1);
  if (!last) return true;
  const leavesCallOpen =
    (hasVerb(last) || "parallel" in last || "delegate" in last) && last.repeat !== "forever";
  const hasUnreachable = flat.slice(0, -1).some((step, at) => {
    const restIsOptional = flat.slice(at + 1).every(({ optional }) => optional);
    return step.repeat === "forever" || (endsTurn(step) && !restIsOptional);
  });
  return !leavesCallOpen && !hasUnreachable;
}

const ENDING = 'must end with their only "say" that has no call beside it, which ends the turn';

const subagent = z.strictObject({
  prompt: nonEmptyText,
  steps: z.array(plainStep).min(1).refine(endsProperly, ENDING),
});

const step = z
  .strictObject({
    ...replyFields,
    steps: z.array(plainStep).min(1).optional(),
    subagents: z.array(subagent).min(1).optional(),
    // A sub-agent is known by its call's longest argument, and the script fills in some short ones.
    delegate: subagent.extend({ prompt: nonEmptyText.min(20) }).optional(),
  })
  .superRefine(refusing(stepProblem));

export type WrittenAction = z.infer<typeof action>;
export type WrittenStep = z.infer<typeof step>;

/** The replies of one turn. */
export const stepsField = z.array(step).min(1).refine(endsProperly, ENDING);

export const scriptFileSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(1),
  turns: z.array(z.strictObject({ steps: stepsField })),
});
