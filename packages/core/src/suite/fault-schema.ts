import { duration, refusing } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { FAULT_TARGETS, FAULT_TYPES, overlap } from "../domain/faults.ts";
import { plainStep } from "./script-schema.ts";

const MAX_TIMES = 100;

const faultFields = z.strictObject({
  type: z
    .enum(FAULT_TYPES)
    .optional()
    .describe(
      "`rate_limit` is a 429 and `server_error` a 500. `cut_stream` drops the connection after the start of a stream, `stall` stays silent, `malformed_arguments` is a call with broken JSON, and `empty_reply` has no text and no call.",
    ),
  step: plainStep.optional().describe("Any step of a script, in place of a `type`."),
  on: z
    .enum(FAULT_TARGETS)
    .optional()
    .describe(
      "The requests that it strikes. `turn`, the default, means those for work, with those of sub-agents unless a fault is on `subagent`. `side` means those for summaries, titles and the like.",
    ),
  at: z
    .int()
    .nonnegative()
    .optional()
    .describe(
      "Which of those requests it strikes, from 0, retries included. The default is the first, or the one after the fault before.",
    ),
  times: z
    .union([z.int().positive().max(MAX_TIMES), z.literal("forever")])
    .optional()
    .describe(
      "How many requests in a row it strikes, by default 1. `forever` lasts until the turn ends.",
    ),
  retryAfter: duration
    .optional()
    .describe("The `Retry-After` of a `rate_limit`. The default is 1s."),
  for: duration
    .optional()
    .describe(
      "How long a `stall` lasts before the connection drops. Without it, until the agent gives up.",
    ),
});

export type WrittenFault = z.infer<typeof faultFields>;

function faultProblem(fault: WrittenFault): string | undefined {
  const { type, step } = fault;
  if ((type === undefined) === (step === undefined)) return 'needs either "type" or "step"';
  if (fault.retryAfter !== undefined && type !== "rate_limit") {
    return "only rate_limit takes retryAfter";
  }
  if (fault.for !== undefined && type !== "stall") return 'only stall takes "for"';
  if (step?.repeat !== undefined || step?.optional !== undefined) {
    return 'cannot have "repeat" or "optional" in its step. Use "times"';
  }
  return undefined;
}

export const faultsField = z
  .array(faultFields.superRefine(refusing(faultProblem)))
  .refine((faults) => !overlap(faults), "two faults strike the same exchange");
