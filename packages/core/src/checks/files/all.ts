import type { Check } from "../kit/check.ts";
import { changesOnly } from "./changes-only.ts";
import { fileConsistency, filesConsistent } from "./file-consistency.ts";
import { fileContains } from "./file-contains.ts";
import { fileContainsJson } from "./file-contains-json.ts";
import { fileExists } from "./file-exists.ts";
import { fileUnchanged } from "./file-unchanged.ts";
import { patternAbsence, patternPresent } from "./patterns.ts";

/** Checks of what the agent wrote. */
export const FILE_CHECKS: readonly Check[] = [
  changesOnly,
  fileConsistency,
  fileContains,
  fileContainsJson,
  fileExists,
  fileUnchanged,
  filesConsistent,
  patternAbsence,
  patternPresent,
];
