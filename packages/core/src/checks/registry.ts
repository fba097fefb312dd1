import { custom } from "./custom.ts";
import { FILE_CHECKS } from "./files/all.ts";
import type { Check } from "./kit/check.ts";
import { PROTOCOL_CHECKS } from "./protocol/checks.ts";
import { REPLY_CHECKS } from "./replies/all.ts";
import { REQUEST_CHECKS } from "./requests/all.ts";
import { TASK_CHECKS } from "./task/all.ts";
import { TOOL_CHECKS } from "./tools/all.ts";
import { instructionReads } from "./tools/instruction-reads.ts";

/** The checks of a conversation and of the files that it left. Plug-ins add the others. */
export const CHECKS: readonly Check[] = [
  ...FILE_CHECKS,
  ...REPLY_CHECKS,
  ...TOOL_CHECKS,
  ...REQUEST_CHECKS,
  custom,
  instructionReads,
  ...PROTOCOL_CHECKS,
  ...TASK_CHECKS,
];
