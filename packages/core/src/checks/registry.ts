import * as z from "zod";
import { unknownName } from "../input/suggest.ts";
import type { Check, CheckSpec } from "./check.ts";
import { CONVERSATION_CHECKS } from "./conversation/all.ts";
import { PROJECT_CHECKS } from "./project/all.ts";
import { PROTOCOL_CHECKS } from "./protocol/all.ts";
import { TASK_CHECKS } from "./task/all.ts";

export const CHECKS: readonly Check[] = [...CONVERSATION_CHECKS, ...PROJECT_CHECKS, ...PROTOCOL_CHECKS, ...TASK_CHECKS];

export const checkSpecSchema = z.discriminatedUnion(
  "type",
  CHECKS.map((check) => check.schema) as [z.ZodObject, ...z.ZodObject[]],
) as unknown as z.ZodType<CheckSpec>;

export function checkFor(type: string): Check {
  const check = CHECKS.find((candidate) => candidate.type === type);
  if (check) return check;
  throw unknownName(
    "check type",
    type,
    CHECKS.map((known) => known.type),
  );
}
