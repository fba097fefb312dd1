/** What `dhelix-e2e/plugin` exports: all that our own checks, rules and report formats are made with. */
import type * as core from "@dhelix-e2e/core/plugins/plugin";
import type { Report } from "@dhelix-e2e/reports/model/schema";

export {
  type Check,
  type CheckContext,
  defineCheck,
  failed,
  notApplicable,
  passed,
  type Scratch,
  unverified,
} from "@dhelix-e2e/core/checks/kit/check";
export type { CheckOutcome } from "@dhelix-e2e/core/domain/check-result";
export type { Move, Past } from "@dhelix-e2e/fixtures/conversation/entry";
export type { ConversationRule, Observation } from "@dhelix-e2e/fixtures/rules/conversation/rule";
export { newMessages, type Outline, pathOf } from "@dhelix-e2e/fixtures/rules/outline";
export type { RequestRule, Violation } from "@dhelix-e2e/fixtures/rules/request/rule";
export { z } from "zod";
export type { Report };

export type Plugin = core.Plugin<Report>;
export type ReportFormat = core.ReportFormat<Report>;

/** Gives a plug-in its types. The result is its module's default export. */
export const definePlugin = (plugin: Plugin): Plugin => plugin;
