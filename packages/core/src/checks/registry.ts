import { unknownName } from "@dhelix-e2e/base/input/suggest";
import * as z from "zod";
import type { CheckSpec } from "../domain/check-result.ts";
import { CALL_CHECKS } from "./calls/all.ts";
import { custom } from "./custom.ts";
import { FILE_CHECKS } from "./files/all.ts";
import type { Check } from "./kit/check.ts";
import { PROJECT_CHECKS } from "./project/all.ts";
import { PROTOCOL_CHECKS } from "./protocol/all.ts";
import { REPLY_CHECKS } from "./replies/all.ts";
import { REQUEST_CHECKS } from "./requests/all.ts";
import { TASK_CHECKS } from "./task/all.ts";
import { TOOL_CHECKS } from "./tools/all.ts";

export const CHECKS: readonly Check[] = [
  ...FILE_CHECKS,
  ...CALL_CHECKS,
  ...REPLY_CHECKS,
  ...TOOL_CHECKS,
  ...REQUEST_CHECKS,
  custom,
  ...PROJECT_CHECKS,
  ...PROTOCOL_CHECKS,
  ...TASK_CHECKS,
];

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
