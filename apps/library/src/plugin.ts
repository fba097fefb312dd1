/** What `dhelix-e2e/plugin` exports: all that our own checks, rules and report formats are made with. */
import type * as core from "@dhelix-e2e/core";
import type { Report } from "@dhelix-e2e/reports";

export type { CheckOutcome } from "@dhelix-e2e/core";
export {
  type Check,
  type CheckContext,
  defineCheck,
  failed,
  notApplicable,
  passed,
  type Scratch,
  unverified,
} from "@dhelix-e2e/core/checks";
export type { Move, Past } from "@dhelix-e2e/fixtures";
export {
  type ConversationRule,
  newMessages,
  type Observation,
  type Outline,
  pathOf,
  type RequestRule,
  type Violation,
} from "@dhelix-e2e/fixtures/rules";
export { z } from "zod";
export type { Report };

export type Plugin = core.Plugin<Report>;
export type ReportFormat = core.ReportFormat<Report>;

/** Gives a plug-in its types. The result is its module's default export. */
export const definePlugin = (plugin: Plugin): Plugin => plugin;
