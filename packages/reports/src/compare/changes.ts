import { type DriftSummary, driftOf } from "../model/drift.ts";
import { type FindingGroup, findingGroups } from "../model/finding-groups.ts";
import type { Report } from "../model/schema.ts";
import { isTrial } from "../model/sessions.ts";

/** What differs between two runs beside their pass rates. It never decides the answer. */
export interface OtherChanges {
  /** The new run's drift that the base run did not have. */
  drift: DriftSummary;
  /** What the rules found in one run and not in the other, among the suites that both have. */
  findings: { added: FindingGroup[]; gone: FindingGroup[] };
}

const keyOf = ({ field, diff }: { field: string; diff: string }): string => `${field}\n${diff}`;

function findingsOnlyIn({ sessions }: Report, other: Report): FindingGroup[] {
  // A report from before the rules has no list, which is not an empty one.
  const examined = other.sessions.filter((session) => session.findings && isTrial(session));
  const suites = new Set(examined.map(({ suite }) => suite));
  const known = findingGroups(examined);
  const agents = new Set(examined.map(({ agent }) => agent));
  const isKnown = ({ agent, finding }: FindingGroup): boolean =>
    known.some(
      (one) => one.finding.rule === finding.rule && (one.agent === agent || !agents.has(agent)),
    );
  const found = findingGroups(sessions.filter(({ suite }) => suites.has(suite)));
  return found.filter((group) => !isKnown(group));
}

export function otherChanges(base: Report, next: Report): OtherChanges {
  const known = new Set(base.sessions.flatMap(({ drift }) => drift.map(keyOf)));
  const withNewDrift = next.sessions.map((session) => ({
    ...session,
    drift: session.drift.filter((finding) => !known.has(keyOf(finding))),
  }));
  const findings = { added: findingsOnlyIn(next, base), gone: findingsOnlyIn(base, next) };
  return { drift: driftOf(withNewDrift), findings };
}
