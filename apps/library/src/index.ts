/** What `dhelix-e2e` exports. All of it is released, and must keep working. */
export { InputError } from "@dhelix-e2e/base/errors";
export type { CheckResult } from "@dhelix-e2e/core/domain/check-result";
export type {
  CustomCheck,
  CustomCheckAnswer,
  CustomCheckInput,
  CustomCheckItem,
  CustomCheckRequest,
  CustomCheckToolCall,
  CustomCheckTurn,
} from "@dhelix-e2e/core/domain/custom-check";
export type { SessionEvent, Verdict } from "@dhelix-e2e/core/domain/events";
export type { ModelEntry, PlanOptions } from "@dhelix-e2e/core/run/options/plan-schema";
export type { Comparison } from "@dhelix-e2e/reports/compare/comparison";
export type { GateResult, Gates } from "@dhelix-e2e/reports/compare/gates";
export type {
  CheckReport,
  Report,
  SessionReport,
  TurnReport,
} from "@dhelix-e2e/reports/model/schema";
export { compare, loadReport } from "./reports.ts";
export { type EnqueueOptions, enqueue, type RunOptions, run, type SessionInfo } from "./run.ts";
