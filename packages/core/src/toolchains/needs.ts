import type { CheckResult } from "../domain/check-result.ts";
import { MISSING_PROGRAM } from "../domain/check-result.ts";
import { type Need, needsOf } from "../domain/components.ts";
import type { Suite } from "../domain/suite.ts";
import { findProgram } from "../sandbox/environment.ts";

export function missingNeeds(suite: Suite, path: string | undefined): Need[] {
  return needsOf(suite).filter(({ program }) => !findProgram(program, path));
}

/** Keeps a suite from passing without something that it requires, where no component's check will say so. */
export function requirementResults(suite: Suite, needs: readonly Need[]): CheckResult[] {
  const isReportedByCheck = ({ component }: Need): boolean =>
    component !== undefined &&
    suite.checks.some((check) => check.component === component && check.run !== undefined);
  const missing = needs.filter((need) => !isReportedByCheck(need)).map(({ program }) => program);
  const message = `${suite.id} needs ${missing.join(", ")}, not found on PATH`;
  return missing.length > 0
    ? [{ type: MISSING_PROGRAM, verdict: "unverified", message, data: { missing } }]
    : [];
}
