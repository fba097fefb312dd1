// The viewer shares this file.
import { groupBy, unique } from "@dhelix-e2e/base";
import { harmOf } from "@dhelix-e2e/fixtures/rules";
import type { FindingReport, SessionReport } from "./schema.ts";

export interface FindingGroup {
  agent: string;
  /** The first of its kind, from the first of the `sessions`. */
  finding: FindingReport;
  harm: string;
  /** The ids of the sessions that it was found in. */
  sessions: string[];
  reproduce: string;
}

/** One group for each agent, rule and severity, with errors first. */
export function findingGroups(sessions: readonly SessionReport[]): FindingGroup[] {
  const found = sessions.flatMap((session) =>
    (session.findings ?? []).map((finding) => ({ session, finding })),
  );
  const groups = groupBy(found, ({ session, finding }) => [
    session.agent,
    finding.rule,
    finding.severity,
  ]).map((same) => ({
    agent: same[0].session.agent,
    finding: same[0].finding,
    harm: harmOf(same[0].finding.rule),
    sessions: unique(same.map(({ session }) => session.id)),
    reproduce: same[0].session.reproduce,
  }));
  return groups.toSorted((a, b) => a.finding.severity.localeCompare(b.finding.severity));
}
