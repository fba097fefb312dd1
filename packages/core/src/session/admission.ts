import { SessionStop } from "../domain/stop.ts";
import type { Suite } from "../domain/suite.ts";
import { describeMissing } from "../toolchains/install-hints.ts";
import { missingNeeds, requirementResults } from "../toolchains/needs.ts";
import type { Evidence } from "./evidence/evidence.ts";

/** A worker may lack what the machine that planned the run has, so a session looks again before it spends anything. */
export function admitToolchains(
  suite: Suite,
  {
    allowUnverified,
    environment,
  }: { allowUnverified: boolean; environment: Record<string, string> },
  evidence: Evidence,
): void {
  const needs = missingNeeds(suite, environment.PATH);
  if (needs.length === 0) return;
  const message = describeMissing(suite.id, needs);
  if (!allowUnverified) throw new SessionStop("unverified", message);
  evidence.emit({ type: "notice", level: "warning", message });
  for (const result of requirementResults(suite, needs)) {
    evidence.emit({ type: "check", turn: null, result });
  }
}
