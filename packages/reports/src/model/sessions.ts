// Questions that every format asks of a report's sessions. The HTML viewer shares this file, so it needs no Node API.
import { type Group, groupBy, knownMean, knownSum } from "@dhelix-e2e/base";
import type { CheckReport, SessionReport, Setup, UsageReport } from "./schema.ts";

export interface PlacedCheck extends CheckReport {
  /** Null for a check after the last turn. */
  turn: number | null;
  /** Unique in its session, and the same in every session of the suite. */
  label: string;
}

type Checked = Pick<SessionReport, "turns" | "checks">;

/** The checks that decide the verdict. */
export const checksOf = (session: Checked): PlacedCheck[] =>
  placedChecks(session).filter(({ advisory }) => !advisory);

/** The advisory checks that failed. */
export const adviceOf = (session: Checked): PlacedCheck[] =>
  placedChecks(session).filter(({ advisory, verdict }) => advisory && verdict === "failed");

function placedChecks(session: Checked): PlacedCheck[] {
  const place = (checks: readonly CheckReport[], turn: number | null): PlacedCheck[] => {
    const seen = new Map<string, number>();
    return checks.map((check) => {
      const name = check.name ?? check.type;
      const nth = (seen.get(name) ?? 0) + 1;
      seen.set(name, nth);
      return {
        ...check,
        turn,
        label: `${name}${nth > 1 ? ` (${nth})` : ""} ${turn === null ? "at the end" : `after turn ${turn}`}`,
      };
    });
  };
  return [
    ...session.turns.flatMap(({ checks }, turn) => place(checks, turn)),
    ...place(session.checks, null),
  ];
}

/** How often each check held, among the times that it gave an answer. */
export function tallyChecks(sessions: readonly SessionReport[]) {
  const answered = sessions.flatMap(checksOf).filter(({ verdict }) => verdict !== "unverified");
  return groupBy(answered, ({ label }) => label).map((runs) => ({
    check: runs[0].label,
    passed: runs.filter(hasPassed).length,
    of: runs.length,
  }));
}

export const hasPassed = ({ verdict }: { verdict: string }): boolean => verdict === "passed";

export const isNotApplicable = ({ notApplicable }: Pick<SessionReport, "notApplicable">): boolean =>
  notApplicable !== undefined;

/** Whether the agent had a fair try. Other sessions are counted apart. */
export const isTrial = ({ verdict }: SessionReport): boolean =>
  ["passed", "failed", "diverged"].includes(verdict);

const URGENCY = ["failed", "diverged", "errored", "unverified", "cancelled"];

/** The sessions that ended without a pass, the most telling first. */
export function failuresOf(sessions: readonly SessionReport[]): SessionReport[] {
  return URGENCY.flatMap((verdict) => sessions.filter((session) => session.verdict === verdict));
}

/** Where a session that did not pass first went wrong; null when that was after its last turn. */
export function firstFailingTurn({ turns, divergence }: SessionReport): number | null {
  const turn = turns.findIndex(
    ({ status, checks }) =>
      status === "failed" ||
      checks.some(({ verdict, advisory }) => verdict === "failed" && !advisory),
  );
  return turn >= 0 ? turn : (divergence?.turn ?? null);
}

export const setupOf = ({ agent, model, source }: Setup): Setup => ({ agent, model, source });

/** Sessions that may be pooled: one suite, agent, model and source of replies. */
export function repeatsOf(sessions: readonly SessionReport[]): Group<SessionReport>[] {
  return groupBy(sessions, (session) => [session.suite, setupOf(session)]);
}

export const tokensOf = ({ inputTokens, outputTokens }: UsageReport): number | null =>
  knownSum([inputTokens, outputTokens]);

export function meanScore(sessions: readonly SessionReport[]): number | null {
  return knownMean(sessions.flatMap(({ judgement }) => judgement?.score ?? []));
}
