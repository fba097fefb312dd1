import { duration, formatVersion, nonEmptyText, refusing } from "@dhelix-e2e/base/input";
import { BREAKDOWNS, FINISHES, formsProblem, REPLY_FORMS, SPOILS } from "@dhelix-e2e/fixtures";
import { VENDOR_ERRORS } from "@dhelix-e2e/fixtures/wire";
import * as z from "zod";
import { patternField } from "../analysis/text/pattern.ts";
import { longText } from "../domain/long-text.ts";

const MAX_REPEAT = 1000;

const callArguments = z.union([z.record(z.string(), z.unknown()), z.string()]).optional();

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
  read: z
    .union([
      nonEmptyText,
      z.strictObject({
        path: nonEmptyText,
        lines: z
          .tuple([z.int().positive(), z.int().positive()])
          .refine(([first, last]) => first <= last, "must be the first line and then the last"),
      }),
    ])
    .optional(),
  search: nonEmptyText.optional(),
  find: nonEmptyText.optional(),
  run: z
    .union([nonEmptyText, z.strictObject({ command: nonEmptyText, timeout: duration })])
    .optional(),
  mcp: z.strictObject({ tool: z.string().min(1), arguments: callArguments }).optional(),
  call: z.strictObject({ name: nonEmptyText, arguments: callArguments }).optional(),
};

const VERBS = Object.keys(verbs);
const countOf = (keys: readonly string[], given: object): number =>
  keys.filter((key) => key in given).length;

export const hasVerb = (given: object): boolean => countOf(VERBS, given) > 0;

const actionFields = { ...verbs, spoil: z.enum(SPOILS).optional(), id: z.string().optional() };

export const action = z
  .strictObject(actionFields)
  .refine((given) => countOf(VERBS, given) === 1, `must hold exactly one of ${VERBS.join(", ")}`);

const tokens = z.int().nonnegative().optional();

const refusalFields = z.strictObject({
  status: z.int().min(400).max(599).optional(),
  message: nonEmptyText.optional(),
  as: z.enum(VENDOR_ERRORS.map(({ id }) => id)).optional(),
  html: z.boolean().optional(),
  retryAfter: duration.optional(),
  inStream: z.boolean().optional(),
});

export type WrittenRefusal = z.infer<typeof refusalFields>;

function refusalProblem(refuse: WrittenRefusal): string | undefined {
  const own = countOf(["status", "message"], refuse);
  if (own !== (refuse.as ? 0 : 2)) return 'needs either "status" and "message", or "as"';
  if (refuse.html && (refuse.as || refuse.inStream)) {
    return 'cannot hold "html" beside "as" or "inStream"';
  }
  return undefined;
}

const replyFields = {
  ...actionFields,
  parallel: z.array(action).min(1).optional(),
  say: z.string().optional(),
  think: nonEmptyText.optional(),
  recall: patternField.optional(),
  finish: z.enum(FINISHES).optional(),
  finishReason: z.string().optional(),
  usage: z.strictObject({ input: tokens, output: tokens, cached: tokens }).optional(),
  form: z
    .array(z.enum(REPLY_FORMS.map(({ id }) => id)))
    .superRefine(refusing(formsProblem))
    .optional(),
  refuse: refusalFields.superRefine(refusing(refusalProblem)).optional(),
  breakdown: z.enum(BREAKDOWNS).optional(),
  optional: z.boolean().optional(),
  repeat: z.union([z.int().positive().max(MAX_REPEAT), z.literal("forever")]).optional(),
};

/** A step does at most one of these. */
const DEEDS = [...VERBS, "parallel", "delegate", "refuse", "breakdown", "steps"];
const WORDS = ["say", "think", "recall"];
const REPLY_DETAILS = [...WORDS, "finish", "finishReason", "usage", "form", "subagents"];

function stepProblem(step: { repeat?: unknown; refuse?: WrittenRefusal }): string | undefined {
  // An error within a stream is a way for a reply to end, so it may follow words and calls.
  const inStream = step.refuse?.inStream === true;
  const deeds = DEEDS.filter((key) => key in step && !(inStream && key === "refuse"));
  if (deeds.length > 1) return `must hold exactly one of ${DEEDS.join(", ")}`;
  if (countOf([...DEEDS, ...WORDS], step) === 0) {
    return `must hold one of ${[...DEEDS, ...WORDS].join(", ")}`;
  }
  if ("spoil" in step && !hasVerb(step)) return 'has no call for "spoil" to spoil';
  if ("id" in step && !hasVerb(step)) return 'has no call for "id" to name';
  const noReply = deeds.find((key) => ["refuse", "breakdown", "steps"].includes(key));
  const detail = inStream ? "refuse" : REPLY_DETAILS.find((key) => key in step);
  if (noReply && detail) return `cannot hold "${detail}" beside "${noReply}"`;
  if (countOf(["finish", "finishReason", "refuse"], step) > 1) {
    return "can end in only one of finish, finishReason, refuse";
  }
  if ("steps" in step && step.repeat === "forever") return "can repeat only a single step forever";
  return undefined;
}

export const plainStep = z.strictObject(replyFields).superRefine(refusing(stepProblem));
type PlainStep = z.infer<typeof plainStep>;

/** Whether an agent that gets this reply has no reason to ask for another. */
function endsTurn(step: PlainStep): boolean {
  const isWhole = (step.finish ?? "stop") === "stop" && step.finishReason === undefined;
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

// A sub-agent is known by its call's longest argument, and the script fills in some short ones.
const delegation = subagent.extend({ prompt: nonEmptyText.min(20) });

export const stepField = z
  .strictObject({
    ...replyFields,
    steps: z.array(plainStep).min(1).optional(),
    subagents: z.array(subagent).min(1).optional(),
    delegate: z.union([delegation, z.array(delegation).min(1)]).optional(),
  })
  .superRefine(refusing(stepProblem));

export type WrittenAction = z.infer<typeof action>;
export type WrittenStep = z.infer<typeof stepField>;

/** The replies of one turn. */
export const stepsField = z.array(stepField).min(1).refine(endsProperly, ENDING);

export const scriptFileSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(1),
  turns: z.array(z.strictObject({ steps: stepsField })),
});
