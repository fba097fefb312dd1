import type { Check } from "../check.ts";
import { fileConsistency, filesConsistent } from "./file-consistency.ts";
import { fileContains } from "./file-contains.ts";
import { fileContainsJson } from "./file-contains-json.ts";
import { fileExists } from "./file-exists.ts";
import { historyIntact } from "./history-intact.ts";
import { patternAbsence, patternPresent } from "./patterns.ts";
import { responseContains } from "./response-contains.ts";

/** Checks of what the agent said, did and wrote. */
export const CONVERSATION_CHECKS: readonly Check[] = [
  fileConsistency,
  filesConsistent,
  fileContains,
  fileContainsJson,
  fileExists,
  historyIntact,
  patternAbsence,
  patternPresent,
  responseContains,
];
