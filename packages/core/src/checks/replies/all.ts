import type { Check } from "../kit/check.ts";
import { acknowledgedChange } from "./acknowledged-change.ts";
import { historyIntact } from "./history-intact.ts";
import { noFindings } from "./no-findings.ts";
import { responseContains } from "./response-contains.ts";
import { screenContains } from "./screen-contains.ts";

/** Checks of what the agent said, and of what it sent the model. */
export const REPLY_CHECKS: readonly Check[] = [
  acknowledgedChange,
  historyIntact,
  noFindings,
  responseContains,
  screenContains,
];
