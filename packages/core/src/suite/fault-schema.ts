import { duration, refusing } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { FAULT_TARGETS, FAULT_TYPES, overlap } from "../domain/faults.ts";
import { plainStep } from "./script-schema.ts";

const MAX_TIMES = 100;

const faultFields = z.strictObject({
  type: z.enum(FAULT_TYPES).optional(),
  step: plainStep.optional(),
  on: z.enum(FAULT_TARGETS).optional(),
  at: z.int().nonnegative().optional(),
  times: z.union([z.int().positive().max(MAX_TIMES), z.literal("forever")]).optional(),
  retryAfter: duration.optional(),
  for: duration.optional(),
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
