/** Every check of core. To be exported here is to be registered. */
export { custom } from "./custom.ts";
export { changesOnly, fileUnchanged } from "./files/changes.ts";
export {
  fileAbsent,
  fileContains,
  fileContainsJson,
  fileExists,
  patternAbsence,
  patternPresent,
} from "./files/contents.ts";
export { fileConsistency, filesConsistent } from "./files/file-consistency.ts";
export { PROTOCOL_CHECKS } from "./protocol.ts";
export { historyIntact } from "./replies/history-intact.ts";
export { noFindings } from "./replies/no-findings.ts";
export { errorShown, usageReported } from "./replies/told-to-user.ts";
export { trueClaims } from "./replies/true-claims.ts";
export {
  acknowledgedChange,
  responseContains,
  responseNumber,
  screenContains,
} from "./replies/wording.ts";
export { compacted } from "./requests/compacted.ts";
export { instructionsSent, requestContains } from "./requests/contents.ts";
export { imageSent, mcpCalled, permissionAsked } from "./requests/features.ts";
export { fileEquals } from "./requests/file-equals.ts";
export { hardSpot, outputCut } from "./requests/hard-spots.ts";
export { requestSetting, settingsKept, toolOffered } from "./requests/request-setting.ts";
export { toolEffect } from "./requests/tool-effect.ts";
export { toolResult } from "./requests/tool-result.ts";
export {
  citedFilesExist,
  documentHeadings,
  replyGiven,
  repositoryCloned,
  sourcesRead,
} from "./task.ts";
export { errorHandled, lastRunSucceeded, ranCommand } from "./tools/commands.ts";
export { editsInPlace, foldersFirst, readBeforeEdit } from "./tools/editing-habits.ts";
export { instructionReads, noRedundantTools } from "./tools/reads.ts";
export { exchangeCount, noToolNamed, toolCallCount } from "./tools/tool-counts.ts";
export { toolSequence } from "./tools/tool-sequence.ts";
