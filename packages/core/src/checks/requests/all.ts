import type { Check } from "../kit/check.ts";
import { compacted } from "./compacted.ts";
import { imageSent, mcpCalled, permissionAsked } from "./features.ts";
import { fileEquals } from "./file-equals.ts";
import { hardSpot, outputCut } from "./hard-spots.ts";
import { instructionsSent } from "./instructions-sent.ts";
import { requestContains } from "./request-contains.ts";
import { requestSetting, settingsKept, toolOffered } from "./request-setting.ts";
import { toolEffect } from "./tool-effect.ts";
import { toolResult } from "./tool-result.ts";

/** Checks of what the model was sent, and of whether a tool did exactly what the model asked. */
export const REQUEST_CHECKS: readonly Check[] = [
  compacted,
  fileEquals,
  hardSpot,
  imageSent,
  instructionsSent,
  mcpCalled,
  outputCut,
  permissionAsked,
  requestContains,
  requestSetting,
  settingsKept,
  toolEffect,
  toolOffered,
  toolResult,
];
