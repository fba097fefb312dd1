import { custom } from "./custom.ts";
import { changesOnly, fileUnchanged } from "./files/changes.ts";
import {
  fileContains,
  fileContainsJson,
  fileExists,
  patternAbsence,
  patternPresent,
} from "./files/contents.ts";
import { fileConsistency, filesConsistent } from "./files/file-consistency.ts";
import type { Check } from "./kit/check.ts";
import { PROTOCOL_CHECKS } from "./protocol.ts";
import { historyIntact } from "./replies/history-intact.ts";
import { noFindings } from "./replies/no-findings.ts";
import { trueClaims } from "./replies/true-claims.ts";
import {
  acknowledgedChange,
  responseContains,
  responseNumber,
  screenContains,
} from "./replies/wording.ts";
import { compacted } from "./requests/compacted.ts";
import {
  instructionsSent,
  requestContains,
  requestSetting,
  toolOffered,
} from "./requests/contents.ts";
import { fileEquals } from "./requests/file-equals.ts";
import { hardSpot, outputCut } from "./requests/hard-spots.ts";
import { toolResult } from "./requests/tool-result.ts";
import { TASK_CHECKS } from "./task.ts";
import { errorHandled, lastRunSucceeded, ranCommand } from "./tools/commands.ts";
import { editsInPlace, foldersFirst, readBeforeEdit } from "./tools/editing-habits.ts";
import { instructionReads, noRedundantTools } from "./tools/reads.ts";
import { exchangeCount, noToolNamed, toolCallCount } from "./tools/tool-counts.ts";
import { toolSequence } from "./tools/tool-sequence.ts";

/** The checks of a conversation and of the files that it left. Plug-ins add the others. */
export const CHECKS: readonly Check[] = [
  // Of what the agent wrote.
  changesOnly,
  fileConsistency,
  fileContains,
  fileContainsJson,
  fileExists,
  fileUnchanged,
  filesConsistent,
  patternAbsence,
  patternPresent,
  // Of what the agent said, and of what it sent the model.
  acknowledgedChange,
  historyIntact,
  noFindings,
  responseContains,
  responseNumber,
  screenContains,
  trueClaims,
  // Of what the agent did with its tools.
  editsInPlace,
  errorHandled,
  exchangeCount,
  foldersFirst,
  lastRunSucceeded,
  noRedundantTools,
  noToolNamed,
  ranCommand,
  readBeforeEdit,
  toolCallCount,
  toolSequence,
  // Of what the model was sent, and of whether a tool did exactly what the model asked.
  compacted,
  fileEquals,
  hardSpot,
  instructionsSent,
  outputCut,
  requestContains,
  requestSetting,
  toolOffered,
  toolResult,
  custom,
  instructionReads,
  ...PROTOCOL_CHECKS,
  ...TASK_CHECKS,
];
