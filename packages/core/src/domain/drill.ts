import type { Standing } from "./outcome.ts";

/** In the order in which an audit runs and shows them. */
export const DRILL_FAMILIES = {
  model: "The model misbehaves",
  service: "The service misbehaves",
  tools: "Tools tell the truth",
  memory: "Memory",
  user: "The user intervenes",
  cost: "Cost",
} as const;

export type DrillFamily = keyof typeof DRILL_FAMILIES;

export const DRILL_FAMILY_IDS = Object.keys(DRILL_FAMILIES) as [DrillFamily, ...DrillFamily[]];

/** What a report says of a drill. */
export interface DrillInfo {
  /** Absent for a user's own drill that names none. */
  family?: DrillFamily;
  /** The hard spot that it puts the agent in. */
  description: string;
  /** What users would suffer from an agent that fails it. */
  harm: string;
  /** An audit runs a failed drill once more. `unsteady` has the ids of the problems that did not come again. */
  secondRun?: { verdict: Standing; unsteady: string[] };
}
