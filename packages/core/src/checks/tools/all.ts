import type { Check } from "../kit/check.ts";
import { editsInPlace, foldersFirst, readBeforeEdit } from "./editing-habits.ts";
import { errorHandled, lastRunSucceeded } from "./error-handled.ts";
import { noRedundantTools } from "./no-redundant-tools.ts";
import { ranCommand } from "./ran-command.ts";
import { exchangeCount, noToolNamed, toolCallCount } from "./tool-counts.ts";
import { toolSequence } from "./tool-sequence.ts";

/** Checks of what the agent did with its tools. */
export const TOOL_CHECKS: readonly Check[] = [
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
];
