import type { SessionEvent } from "@dhelix-e2e/core/domain/events";
import type { SessionPlan } from "@dhelix-e2e/core/domain/manifest";

export type Warn = (message: string) => void;

/** How a caller hears of a run, and stops it. The library itself never prints. */
export interface RunHooks {
  signal: AbortSignal;
  onEvent(session: SessionPlan, event: SessionEvent): void;
  warn: Warn;
}
