// What the rules found, and what agents cost, as every format shows it. The viewer shares this file.
import { groupBy, sum, unique } from "@dhelix-e2e/base";
import { harmOf } from "@dhelix-e2e/fixtures/rules";
import type { FindingReport, SessionReport } from "../model/schema.ts";
import { NOTHING, percent, whole } from "../model/wording.ts";
import { type Table, tableOf } from "./table.ts";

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

export const placeOf = ({ turn, exchange }: FindingReport): string =>
  `turn ${turn}, exchange ${exchange}`;

/** A session's findings as plain text, with a line for each. */
export function findingLines({ findings = [] }: SessionReport): string[] {
  return groupBy(findings, ({ rule, severity }) => [rule, severity]).flatMap((same) => [
    `${same[0].severity}: ${same[0].rule}. ${harmOf(same[0].rule)}`,
    ...same.map((finding) => `  ${placeOf(finding)}: ${finding.message}`),
  ]);
}

/** The least that the agent sent, since a suite's instruction file adds to it. */
export function describeFixedTokens(sessions: readonly SessionReport[]): string {
  const counts = sessions.flatMap(({ agentCost }) => agentCost?.fixedTokens || []);
  return counts.length > 0 ? whole(counts.reduce((a, b) => Math.min(a, b))) : NOTHING;
}

export function describeCacheableShare(sessions: readonly SessionReport[]): string {
  const costs = sessions.flatMap(({ agentCost }) => agentCost ?? []);
  const followed = sum(costs.map(({ followedSize }) => followedSize));
  const repeated = sum(costs.map(({ repeatedSize }) => repeatedSize));
  return followed > 0 ? percent(repeated / followed) : NOTHING;
}

export function agentCostTable(sessions: readonly SessionReport[]): Table {
  const measured = sessions.filter(({ agentCost }) => agentCost?.fixedTokens);
  const rows = groupBy(measured, ({ agent }) => agent).map((same) => ({
    Agent: same[0].agent,
    "Fixed tokens": { figure: describeFixedTokens(same) },
    "Cacheable share": { figure: describeCacheableShare(same) },
  }));
  return tableOf("The agent's own cost", rows, [
    "Fixed tokens: the system prompt and tools in every request, estimated. Cacheable share: how much of a request the next one begins with.",
  ]);
}
