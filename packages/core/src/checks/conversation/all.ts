import type { Check } from "../check.ts";
import { acknowledgedChange } from "./acknowledged-change.ts";
import { codeRules, truthfulReview } from "./code-rules.ts";
import { custom } from "./custom.ts";
import { editsInPlace, foldersFirst, readBeforeEdit } from "./editing-habits.ts";
import { errorHandled, lastRunSucceeded } from "./error-handled.ts";
import { backwardCompatible, examples } from "./examples.ts";
import { fileConsistency, filesConsistent } from "./file-consistency.ts";
import { fileContains } from "./file-contains.ts";
import { fileContainsJson } from "./file-contains-json.ts";
import { fileExists } from "./file-exists.ts";
import { fileUnchanged } from "./file-unchanged.ts";
import { historyIntact } from "./history-intact.ts";
import { noRedundantTools } from "./no-redundant-tools.ts";
import { patternAbsence, patternPresent } from "./patterns.ts";
import { responseContains } from "./response-contains.ts";
import { exchangeCount, noToolNamed, toolCallCount } from "./tool-counts.ts";
import { toolSequence } from "./tool-sequence.ts";

/** Checks of what the agent said, did and wrote. */
export const CONVERSATION_CHECKS: readonly Check[] = [
  acknowledgedChange,
  backwardCompatible,
  codeRules,
  custom,
  editsInPlace,
  errorHandled,
  examples,
  exchangeCount,
  fileConsistency,
  fileContains,
  fileContainsJson,
  fileExists,
  filesConsistent,
  fileUnchanged,
  foldersFirst,
  historyIntact,
  lastRunSucceeded,
  noRedundantTools,
  noToolNamed,
  patternAbsence,
  patternPresent,
  readBeforeEdit,
  responseContains,
  toolCallCount,
  toolSequence,
  truthfulReview,
];
