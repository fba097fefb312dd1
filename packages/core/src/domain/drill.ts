import type { Standing } from "./outcome.ts";

/** In the order in which an audit runs and shows them. */
export const DRILL_FAMILY_IDS = ["model", "service", "tools", "memory", "user", "cost"] as const;

/** What a report says of a drill. */
export interface DrillInfo {
  /** Absent for a user's own drill that names none. */
  family?: (typeof DRILL_FAMILY_IDS)[number];
  /** The hard spot that it puts the agent in. */
  description: string;
  /** What users would suffer from an agent that fails it. */
  harm: string;
  /** An audit runs a failed drill once more. `unsteady` has the ids of the problems that did not come again. */
  secondRun?: { verdict: Standing; unsteady: string[] };
}
