import type { Check } from "../check.ts";
import { fileContains } from "./file-contains.ts";
import { fileContainsJson } from "./file-contains-json.ts";
import { fileExists } from "./file-exists.ts";
import { historyIntact } from "./history-intact.ts";
import { responseContains } from "./response-contains.ts";

/** Checks of what the agent said, did and wrote. */
export const CONVERSATION_CHECKS: readonly Check[] = [
  fileContains,
  fileContainsJson,
  fileExists,
  historyIntact,
  responseContains,
];
