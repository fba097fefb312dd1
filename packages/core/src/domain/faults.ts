/** A turn's faults, and the requests that they strike. */
import type { ScriptStep, Thread } from "@dhelix-e2e/fixtures";

export const FAULT_TYPES = [
  "rate_limit",
  "server_error",
  "cut_stream",
  "stall",
  "malformed_arguments",
  "empty_reply",
] as const;

/** The kinds of requests. Each kind is counted by itself. */
export const FAULT_TARGETS = ["turn", "side", "subagent"] as const;
export type FaultTarget = (typeof FAULT_TARGETS)[number];

export interface FaultPlace {
  on?: FaultTarget;
  /** The request that it strikes. By default the first, or the one after the fault before. */
  at?: number;
  /** `forever` lasts until the turn ends. */
  times?: number | "forever";
}

/** It has either a `type` or a `step`. */
export interface FaultSpec extends FaultPlace {
  type?: (typeof FAULT_TYPES)[number];
  step?: ScriptStep;
  retryAfter?: string;
  for?: string;
}

/** A sub-agent's requests count among the turn's, unless some fault is meant for them. */
export function targetOf(
  { side, subagent }: Pick<Thread, "side" | "subagent">,
  faults: readonly FaultPlace[],
): FaultTarget {
  if (side) return "side";
  return subagent !== undefined && faults.some(({ on }) => on === "subagent") ? "subagent" : "turn";
}

/** The positions that must be struck among one kind of request, in order. A lasting fault has only its first. */
export function faultPositions<Fault extends FaultPlace>(
  faults: readonly Fault[],
  target: FaultTarget,
): [number, Fault][] {
  let next = 0;
  const positions = faults
    .filter(({ on = "turn" }) => on === target)
    .flatMap((fault) => {
      const { at = next, times = 1 } = fault;
      next = at;
      const length = times === "forever" ? 1 : times;
      return Array.from({ length }, (): [number, Fault] => [next++, fault]);
    });
  return positions.sort(([a], [b]) => a - b);
}

export function faultAt(
  faults: readonly FaultSpec[],
  target: FaultTarget,
  position: number,
): FaultSpec | undefined {
  const [at, fault] = faultPositions(faults, target).findLast(([one]) => one <= position) ?? [];
  return at === position || fault?.times === "forever" ? fault : undefined;
}

export function overlap(faults: readonly FaultPlace[]): boolean {
  return FAULT_TARGETS.some((target) =>
    faultPositions(faults, target).some(([position, { times }], nth, all) => {
      const [next] = all[nth + 1] ?? [];
      return next !== undefined && (next === position || times === "forever");
    }),
  );
}
