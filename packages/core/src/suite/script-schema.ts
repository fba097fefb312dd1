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
      path: nonEmptyText.describe("The file to write."),
      content: longText.optional().describe("Its text. Give this or `from`."),
      from: nonEmptyText.optional().describe("A file that holds its text, relative to the script."),
    })
    .refine(
      ({ content, from }) => (content === undefined) !== (from === undefined),
      'needs either "content" or "from"',
    )
    .optional()
    .describe("Writes a file with the agent's own tool, or else with a patch or its shell."),
  edit: z
    .strictObject({
      path: nonEmptyText.describe("The file to edit."),
      old: z.string().min(1).describe("The text to replace."),
      new: z.string().describe("The text to put in its place."),
    })
    .optional()
    .describe(
      "Replaces text in a file with the agent's own tool, or else with a patch or its shell.",
    ),
  read: z
    .union([
      nonEmptyText,
      z.strictObject({
        path: nonEmptyText.describe("The file to read."),
        lines: z
          .tuple([z.int().positive(), z.int().positive()])
          .refine(([first, last]) => first <= last, "must be the first line and then the last")
          .describe(
            "The first line and the last, from 1. If the tool has no numbers that count lines, it reads the whole file.",
          ),
      }),
    ])
    .optional()
    .describe("Reads the file at this path, or some of its lines."),
  search: nonEmptyText.optional().describe("Searches the files' contents for this pattern."),
  find: nonEmptyText.optional().describe("Lists the files that match this glob."),
  run: z
    .union([
      nonEmptyText,
      z.strictObject({
        command: nonEmptyText.describe("The shell command."),
        timeout: duration.describe(
          "Its time limit, if the tool has a number named like `timeout` that says its unit.",
        ),
      }),
    ])
    .optional()
    .describe("Runs this shell command."),
  mcp: z
    .strictObject({
      tool: z.string().min(1).describe("Its name on the server."),
      arguments: callArguments.describe("Its arguments. Text is sent as it is."),
    })
    .optional()
    .describe("Calls a tool of the suite's MCP server, whatever the agent has renamed it to."),
  call: z
    .strictObject({
      name: nonEmptyText.describe("The tool's name."),
      arguments: callArguments.describe("Its arguments. Text is sent as it is."),
    })
    .optional()
    .describe("Calls a tool by name, whether it is offered or not."),
};

const VERBS = Object.keys(verbs);
const countOf = (keys: readonly string[], given: object): number =>
  keys.filter((key) => key in given).length;

export const hasVerb = (given: object): boolean => countOf(VERBS, given) > 0;

const actionFields = {
  ...verbs,
  spoil: z.enum(SPOILS).optional().describe("Gets the call's arguments wrong in this way."),
  id: z.string().optional().describe("Gives the call this id, which may be empty or used before."),
};

export const action = z
  .strictObject(actionFields)
  .refine((given) => countOf(VERBS, given) === 1, `must hold exactly one of ${VERBS.join(", ")}`);

const tokens = z.int().nonnegative().optional();

const refusalFields = z.strictObject({
  status: z
    .int()
    .min(400)
    .max(599)
    .optional()
    .describe("The HTTP status. Give it with `message`, or else give `as`."),
  message: nonEmptyText.optional().describe("The error's text."),
  as: z
    .enum(VENDOR_ERRORS.map(({ id }) => id))
    .optional()
    .describe("A real service's error, by its id."),
  html: z.boolean().optional().describe("The body is a proxy's page."),
  retryAfter: duration
    .optional()
    .describe("Sends a `Retry-After` header, rounded up to whole seconds."),
  inStream: z
    .boolean()
    .optional()
    .describe(
      "Sends HTTP 200, any words and calls of the step, and then the error as an event. Without streaming, there is only the HTTP error.",
    ),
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
  parallel: z.array(action).min(1).optional().describe("Makes several calls in one reply."),
  say: z
    .string()
    .optional()
    .describe(
      "The reply's text, alone or before its calls. Words with no call end the turn, and an empty text is an empty reply.",
    ),
  think: nonEmptyText
    .optional()
    .describe("Begins with this reasoning, which is signed in the protocols that have signatures."),
  recall: patternField
    .optional()
    .describe('Says each match of this pattern that the request holds, or "I do not know."'),
  finish: z
    .enum(FINISHES)
    .optional()
    .describe(
      "How the reply ends. With `incomplete` the connection drops, and with `unfinished` the stream closes before the reply's end.",
    ),
  finishReason: z
    .string()
    .optional()
    .describe(
      "Ends with this text as the finish reason. In Responses, it is the reason for which the response is incomplete.",
    ),
  usage: z
    .strictObject({
      input: tokens.describe("Tokens of the request."),
      output: tokens.describe("Tokens of the reply."),
      cached: tokens.describe("Tokens of the request that came from the cache."),
    })
    .optional()
    .describe("The counts of tokens that the reply reports."),
  form: z
    .array(z.enum(REPLY_FORMS.map(({ id }) => id)))
    .superRefine(refusing(formsProblem))
    .optional()
    .describe(
      "Sends the reply in these forms of a reply, as some real service does. Without it, a stream has each text and each call whole, in one event.",
    ),
  refuse: refusalFields
    .superRefine(refusing(refusalProblem))
    .optional()
    .describe(
      "Answers with an error of the service, in its protocol's form. The script then moves on.",
    ),
  breakdown: z
    .enum(BREAKDOWNS)
    .optional()
    .describe(
      "`no_events` is HTTP 200 with an empty stream or body, and `html` is HTTP 200 with a proxy's sign-in page. `reset` resets the connection before the first byte.",
    ),
  optional: z
    .boolean()
    .optional()
    .describe(
      "The agent need not ask for this step. One that ends a turn with other steps left fails it.",
    ),
  repeat: z
    .union([z.int().positive().max(MAX_REPEAT), z.literal("forever")])
    .optional()
    .describe(
      "Plays the step this often, with `{{n}}` counting from 1. Only a turn's last step may repeat `forever`.",
    ),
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
  prompt: nonEmptyText.describe(
    "The sub-agent's task. A request that has it among the user's words gets these steps.",
  ),
  steps: z
    .array(plainStep)
    .min(1)
    .refine(endsProperly, ENDING)
    .describe("The replies that the sub-agent gets."),
});

// A sub-agent is known by its call's longest argument, and the script fills in some short ones.
const delegation = subagent.extend({
  prompt: nonEmptyText.min(20).describe("The sub-agent's task."),
});

export const stepField = z
  .strictObject({
    ...replyFields,
    steps: z.array(plainStep).min(1).optional().describe("Several steps to `repeat` together."),
    subagents: z
      .array(subagent)
      .min(1)
      .optional()
      .describe("Beside a `call` that starts sub-agents, their replies."),
    delegate: z
      .union([delegation, z.array(delegation).min(1)])
      .optional()
      .describe(
        "Starts one sub-agent or several with the agent's own tool for that. It implies `needs: [delegate]`.",
      ),
  })
  .superRefine(refusing(stepProblem));

export type WrittenAction = z.infer<typeof action>;
export type WrittenStep = z.infer<typeof stepField>;

/** The replies of one turn. */
export const stepsField = z.array(stepField).min(1).refine(endsProperly, ENDING);

export const scriptFileSchema = z.strictObject({
  $schema: z.string().optional().describe("The JSON Schema, for an editor."),
  formatVersion: formatVersion(1),
  turns: z
    .array(z.strictObject({ steps: stepsField.describe("The model's replies in this turn.") }))
    .describe(
      "One entry for each turn of the suite. Written out, a script may have 100,000 steps and 64 MiB.",
    ),
});
