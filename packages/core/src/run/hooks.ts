import type { SessionEvent } from "../domain/events.ts";
import type { SessionPlan } from "../domain/manifest.ts";

export type Warn = (message: string) => void;

/** How a caller hears of a run, and stops it. The library itself never prints. */
export interface RunHooks {
  signal: AbortSignal;
  onEvent(session: SessionPlan, event: SessionEvent): void;
  warn: Warn;
}
