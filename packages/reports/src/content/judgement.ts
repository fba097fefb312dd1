import { CRITERIA } from "@dhelix-e2e/core";
import type { SessionReport } from "../model/schema.ts";
import { formatScore } from "../model/wording.ts";
import type { Fact } from "./head.ts";

const LABELS: Record<string, string> = CRITERIA;

export function describeJudgement({ judgement }: SessionReport): string {
  if (!judgement) return formatScore(null);
  if (judgement.score === null) {
    return `${formatScore(null)}${judgement.problem ? `: ${judgement.problem}` : ""}`;
  }
  return `${formatScore(judgement.score)} by ${judgement.model}${judgement.replies === "cassette" ? ", replayed" : ""}`;
}

export function ratingFacts({ judgement }: SessionReport): Fact[] {
  return (judgement?.ratings ?? []).map(({ criterion, rating, reason, cites }) => [
    LABELS[criterion] ?? criterion,
    `${rating === null ? "not rated" : `${rating}/5`}. ${reason}${cites.length > 0 ? ` (${cites.join(", ")})` : ""}`,
  ]);
}
