import type { CheckResult } from "../checks/check.ts";
import { findProgram } from "../sandbox/environment.ts";
import type { Evidence } from "../session/evidence.ts";
import { SessionStop } from "../session/stop.ts";
import type { Suite } from "../suite/suite.ts";
import { type Need, needsOf } from "./components.ts";
import { describeMissing } from "./install-hints.ts";

/** The type of the result that stands for a missing program. */
export const REQUIRES = "requires";

export function missingNeeds(suite: Suite, path: string | undefined): Need[] {
  return needsOf(suite).filter(({ program }) => !findProgram(program, path));
}

/** Keeps a suite from passing without something that it requires, where no component's check will say so. */
export function requirementResults(suite: Suite, needs: readonly Need[]): CheckResult[] {
  const isSaid = ({ component }: Need): boolean =>
    component !== undefined && suite.checks.some((check) => check.component === component && check.run !== undefined);
  const missing = needs.filter((need) => !isSaid(need)).map(({ program }) => program);
  const message = `${suite.id} needs ${missing.join(", ")}, not found on PATH`;
  return missing.length > 0 ? [{ type: REQUIRES, verdict: "unverified", message, data: { missing } }] : [];
}

/** A worker may lack what the machine that planned the run has, so a session looks again before it spends anything. */
export function admitToolchains(
  suite: Suite,
  { allowUnverified, environment }: { allowUnverified: boolean; environment: Record<string, string> },
  evidence: Evidence,
): void {
  const needs = missingNeeds(suite, environment.PATH);
  if (needs.length === 0) return;
  const message = describeMissing(suite.id, needs);
  if (!allowUnverified) throw new SessionStop("unverified", message);
  evidence.emit({ type: "notice", level: "warning", message });
  for (const result of requirementResults(suite, needs)) evidence.emit({ type: "check", turn: null, result });
}
