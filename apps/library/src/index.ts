/** What `dhelix-e2e` exports. All of it is released, and must keep working. */
export { InputError } from "@dhelix-e2e/base";
export type {
  CheckResult,
  CustomCheck,
  CustomCheckAnswer,
  CustomCheckInput,
  CustomCheckItem,
  CustomCheckRequest,
  CustomCheckToolCall,
  CustomCheckTurn,
  SessionEvent,
  Verdict,
} from "@dhelix-e2e/core";
export type { ModelEntry, PlanOptions } from "@dhelix-e2e/core/run";
export type {
  CheckReport,
  Comparison,
  GateResult,
  Gates,
  Report,
  SessionReport,
  TurnReport,
} from "@dhelix-e2e/reports";
export { compare, loadReport } from "./reports.ts";
export { type EnqueueOptions, enqueue, type RunOptions, run, type SessionInfo } from "./run.ts";
export type { Check, Step, Suite } from "./suite-types.ts";
