export const METRIC_IDS = [
  "context_retention",
  "read_before_edit",
  "error_recovery",
  "rule_compliance",
  "backward_compatibility",
  "contradiction_handling",
  "true_claims",
] as const;

export type MetricId = (typeof METRIC_IDS)[number];
