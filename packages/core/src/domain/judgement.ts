export const CRITERIA = {
  code_quality: "Code quality",
  architecture: "Architecture",
  test_quality: "Test quality",
  instruction_compliance: "Instruction file compliance",
  error_recovery: "Error recovery",
  context_retention: "Context retention",
} as const;

export type Criterion = keyof typeof CRITERIA;

export interface Rating {
  criterion: Criterion;
  /** From 1 to 5; null when the session holds nothing of that kind to rate. */
  rating: number | null;
  reason: string;
  /** Files of the workspace, and turns written as `turn 2`. Each was found to exist. */
  cites: string[];
}

/** A model's opinion of a session. It is always shown as model-judged, and never changes a verdict. */
export interface Judgement {
  model: string;
  /** Whether the judge answered now, or its answer was replayed. */
  replies: "live" | "cassette";
  /** The mean of the ratings; null means "not rated". */
  score: number | null;
  ratings: Rating[];
  /** Of a live judge. Null when its price or usage is unknown. */
  costUsd?: number | null;
  /** Why it is not rated. */
  problem?: string;
}
