import { findProgram } from "../sandbox/environment.ts";
import type { Evidence } from "../session/evidence.ts";
import { SessionStop } from "../session/stop.ts";
import type { Suite } from "../suite/suite.ts";
import { type Need, needsOf } from "./components.ts";
import { describeMissing } from "./install-hints.ts";

export function missingNeeds(suite: Suite, path: string | undefined): Need[] {
  return needsOf(suite).filter(({ program }) => !findProgram(program, path));
}

/**
 * A worker may lack what the machine that planned the run has, so a session looks again before it spends anything.
 * When it may go on, a component's own checks say that it is unverified; for the rest, one result says so here.
 */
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
  const missing = needs.filter(({ component }) => component === undefined).map(({ program }) => program);
  if (missing.length === 0) return;
  const outcome = { message: `${suite.id} needs ${missing.join(", ")}, not found on PATH`, data: { missing } };
  evidence.emit({ type: "check", turn: null, result: { type: "requires", verdict: "unverified", ...outcome } });
}
