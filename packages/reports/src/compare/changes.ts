import { type DriftSummary, driftOf } from "../model/drift.ts";
import type { Report } from "../model/schema.ts";

/** What differs between two runs beside their pass rates. It never decides the answer. */
export interface OtherChanges {
  /** The new run's drift that the base run did not have. */
  drift: DriftSummary;
}

const keyOf = ({ field, diff }: { field: string; diff: string }): string => `${field}\n${diff}`;

export function otherChanges(base: Report, next: Report): OtherChanges {
  const known = new Set(base.sessions.flatMap(({ drift }) => drift.map(keyOf)));
  const withNewDrift = next.sessions.map((session) => ({
    ...session,
    drift: session.drift.filter((finding) => !known.has(keyOf(finding))),
  }));
  return { drift: driftOf(withNewDrift) };
}
