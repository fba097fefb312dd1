/** The fields of a suite that inject faults and tune replay. */
import { messageOf } from "@dhelix-e2e/base";
import { duration, nonEmptyText, refusing } from "@dhelix-e2e/base/input";
import * as z from "zod";

const FAULT_TYPES = [
  "rate_limit",
  "server_error",
  "cut_stream",
  "stall",
  "malformed_arguments",
  "empty_reply",
] as const;

const MAX_TIMES = 100;

const fault = z
  .strictObject({
    type: z.enum(FAULT_TYPES),
    /** The exchange that it strikes. By default the first, or the one after the fault before. */
    at: z.int().nonnegative().optional(),
    times: z.int().positive().max(MAX_TIMES).optional(),
    retryAfter: duration.optional(),
    for: duration.optional(),
  })
  .refine(
    ({ type, retryAfter }) => retryAfter === undefined || type === "rate_limit",
    "only rate_limit takes retryAfter",
  )
  .refine((given) => given.for === undefined || given.type === "stall", 'only stall takes "for"');

export type FaultSpec = z.infer<typeof fault>;

/** Each fault with the exchanges that it strikes. */
export function faultPositions(faults: readonly FaultSpec[]): [number, FaultSpec][] {
  let next = 0;
  return faults.flatMap((spec) => {
    next = spec.at ?? next;
    return Array.from({ length: spec.times ?? 1 }, (): [number, FaultSpec] => [next++, spec]);
  });
}

export const faultsField = z.array(fault).refine((faults) => {
  const positions = faultPositions(faults);
  return new Map(positions).size === positions.length;
}, "two faults strike the same exchange");

/** Why a text cannot be a rule for volatile text, if it cannot. */
export function volatileRuleProblem(pattern: string): string | undefined {
  try {
    return new RegExp(pattern).test("") ? "matches empty text; use + in place of *" : undefined;
  } catch (error) {
    return `is not a regular expression (${messageOf(error)})`;
  }
}

export const replayField = z.strictObject({
  volatile: z.array(nonEmptyText.superRefine(refusing(volatileRuleProblem))).optional(),
  flakyTools: z.array(nonEmptyText).optional(),
  allowKillByName: z.boolean().optional(),
});

export type ReplayRules = z.infer<typeof replayField>;
