import type { Check } from "../kit/check.ts";
import { acknowledgedChange } from "./acknowledged-change.ts";
import { responseContains, screenContains } from "./contains.ts";
import { historyIntact } from "./history-intact.ts";
import { noFindings } from "./no-findings.ts";
import { responseNumber } from "./response-number.ts";
import { trueClaims } from "./true-claims.ts";

/** Checks of what the agent said, and of what it sent the model. */
export const REPLY_CHECKS: readonly Check[] = [
  acknowledgedChange,
  historyIntact,
  noFindings,
  responseContains,
  responseNumber,
  screenContains,
  trueClaims,
];
