import type { Check } from "../kit/check.ts";
import { changesOnly } from "./changes-only.ts";
import { fileConsistency, filesConsistent } from "./file-consistency.ts";
import { fileUnchanged } from "./file-unchanged.ts";
import { fileAbsent, fileContains, fileContainsJson, fileExists } from "./named-file.ts";
import { patternAbsence, patternPresent } from "./patterns.ts";

/** Checks of what the agent wrote. */
export const FILE_CHECKS: readonly Check[] = [
  changesOnly,
  fileAbsent,
  fileConsistency,
  fileContains,
  fileContainsJson,
  fileExists,
  fileUnchanged,
  filesConsistent,
  patternAbsence,
  patternPresent,
];
