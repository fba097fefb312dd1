import type { JsonObject } from "@dhelix-e2e/base";

/** The rates that checks count towards. */
export const METRICS = {
  context_retention: { label: "Context retention", target: 0.9 },
  read_before_edit: { label: "Read before edit", target: 0.95 },
  error_recovery: { label: "Error recovery", target: 0.8 },
  rule_compliance: { label: "Rule compliance", target: 0.85 },
  backward_compatibility: { label: "Backward compatibility", target: 1 },
  contradiction_handling: { label: "Contradiction handling", target: 0.85 },
  true_claims: { label: "True claims", target: 1 },
};

export type MetricId = keyof typeof METRICS;
export const METRIC_IDS = Object.keys(METRICS) as MetricId[];

/** The kinds of harm that a bug does, worst first. */
export const RANKS = ["limit", "loss", "dead", "misled", "waste"] as const;
export type Rank = (typeof RANKS)[number];

/** A check as a suite states it, validated when the suite was loaded. */
export interface CheckSpec extends JsonObject {
  type: string;
  name?: string;
  /** The case that it judges, in a drill that holds several. */
  case?: string;
  /** It sees only the calls that hold this text, and does not apply if there are none. */
  mark?: string;
  rank?: Rank;
}

export interface CheckOutcome {
  /** `unverified` only when something that the check needs is missing from the machine. */
  verdict: "passed" | "failed" | "unverified";
  /** What was expected and what was found. */
  message: string;
  data?: JsonObject;
  /** Only in stored runs, where a check could pass although it left something untried. */
  warning?: string;
  /** With `unverified`: the agent never came to the spot that the check is about. */
  notApplicable?: true;
  /** It says whether the hard spot was reached. If it is `notApplicable`, so is the session, whatever other checks say. */
  hardSpot?: true;
  /** The rate that it counts towards: as `data.held` of `data.of` when it gives those, else as one case. */
  metric?: MetricId;
  /** It is shown and counts towards its rate, but never decides a verdict. */
  advisory?: boolean;
  /** For a check that can fail in several ways: which it was, in a few words that never change. */
  symptom?: string;
  rank?: Rank;
}

export interface CheckResult extends CheckOutcome {
  type: string;
  name?: string;
  case?: string;
}

/** Of a case that missed its hard spot, or that the agent never came to, no check says anything. */
export function ofCasesReached<
  Result extends { case?: string; hardSpot?: boolean; verdict: string },
>(results: readonly Result[]): Result[] {
  const missed = results.filter(({ hardSpot, verdict }) => hardSpot && verdict !== "passed");
  const cases = new Set(missed.flatMap((result) => result.case ?? []));
  return results.filter((result) => !cases.has(result.case ?? ""));
}

export const isProtocolCheck = ({ type }: { type: string }): boolean =>
  type.startsWith("protocol_");

/** The type of the result that stands for faults which never struck. */
export const UNSTRUCK_FAULTS = "faults";

/** The type of the result that stands for something which the user never got to do. */
export const UNMET_USER = "user";

/** The type of the result that stands for a missing program. */
export const MISSING_PROGRAM = "requires";

/** The type of the check that every drill ends with. */
export const NO_FINDINGS = "no_findings";

/** The type of the check that finds the hard spots of a drill in its own file. */
export const HARD_SPOT = "hard_spot";
