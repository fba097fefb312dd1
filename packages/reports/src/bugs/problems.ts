/** What is wrong in one session. */
import { asNumber, groupBy, isObject } from "@dhelix-e2e/base";
import { NO_FINDINGS, ofCasesReached, type Rank, UNSTRUCK_FAULTS } from "@dhelix-e2e/core";
import { rankOf } from "@dhelix-e2e/fixtures/rules";
import { stopReason } from "../content/failure.ts";
import type { FindingReport, SessionReport } from "../model/schema.ts";
import { adviceOf, checksOf, type PlacedCheck } from "../model/sessions.ts";
import type { ProblemPlace } from "../requests/diff.ts";

/** The id of the problem of a session that failed by a crash, a limit or a turn that did not complete. */
export const STOPPED = "stopped";

export interface Problem {
  session: SessionReport;
  /** What it is called in every audit: a rule's id, `stopped`, a check's label or, in a case, its symptom. */
  id: string;
  /** Problems with one cause have the same. */
  bug: string;
  rank: Rank;
  severity: FindingReport["severity"];
  message: string;
  /** Present when a rule found it. */
  finding?: FindingReport;
  /** The case that showed it, in a drill that holds several. */
  case?: string;
  /** The turn whose check failed, or the request that it failed on. */
  place?: ProblemPlace;
  /** A check failed only because a call got no result. */
  isUnanswered?: boolean;
  /** It did not come again when its drill or case was run once more. */
  isUnsteady?: boolean;
}

export const isError = ({ severity }: Pick<Problem, "severity">): boolean => severity === "error";

/** A session that stopped short of its hard spot has failed for that alone. */
export const missedHardSpot = (session: SessionReport): boolean =>
  !session.drill?.cases &&
  checksOf(session).some(({ hardSpot, verdict }) => hardSpot && verdict !== "passed");

/** The cases that the session came to, in order. If it stopped, the last was under way. */
export function casesBegun(session: SessionReport): string[] {
  const { cases = [] } = session.drill ?? {};
  const judged = checksOf(session).filter(({ data }) => !data?.unreached);
  const seen = new Set([
    ...session.turns.map(({ name }) => name),
    ...judged.map((one) => one.case),
  ]);
  return cases.slice(0, cases.findLastIndex((id) => seen.has(id)) + 1);
}

export const hasStopped = ({ turns, totalTurns }: SessionReport): boolean =>
  turns.filter(({ status }) => status === "completed").length < totalTurns;

/** It passed, or it ran to its end and never met its hard spot, as when a tool now refuses what it once got wrong. */
export const showsNoFault = (session: SessionReport): boolean =>
  session.verdict === "passed" || (session.notApplicable !== undefined && !hasStopped(session));

const casesPlayed = (session: SessionReport): string[] =>
  casesBegun(session).slice(0, hasStopped(session) ? -1 : undefined);

/** The checks of the cases that were played to their end, and that reached their hard spots. */
export function checksOfCases(session: SessionReport): PlacedCheck[] {
  const whole = casesPlayed(session);
  return ofCasesReached(checksOf(session)).filter((check) => whole.includes(check.case ?? ""));
}

function findingsIn(session: SessionReport): Problem[] {
  const kinds = groupBy(session.findings ?? [], ({ rule, severity }) => [rule, severity]);
  return kinds.map(([finding]) => {
    const { rule: id, severity, message } = finding;
    return { session, id, bug: id, rank: rankOf(id), severity, message, finding };
  });
}

function placeOfCheck({ turn, data }: PlacedCheck): ProblemPlace | undefined {
  const { request } = data ?? {};
  if (isObject(request))
    return { turn: asNumber(request.turn), exchange: asNumber(request.exchange) };
  return turn === null ? undefined : { turn };
}

function failuresIn(session: SessionReport, hasErrorFinding: boolean): Problem[] {
  const { drill, suite, stoppedBy } = session;
  const common = { session, bug: suite, severity: "error" } as const;
  const problems: Problem[] = [];
  const message = stopReason(session);
  // A session that ended as not applicable takes its message from a check that had failed before.
  if (
    message !== undefined &&
    !checksOf(session).some((check) => check.case && check.message === message)
  ) {
    const id = (drill?.cases && stoppedBy) || STOPPED;
    const underWay = casesBegun(session).at(-1) ?? drill?.cases?.[0];
    const rank = stoppedBy ? "dead" : (drill?.rank ?? "misled");
    problems.push({ ...common, id, rank, message, case: underWay });
    if (missedHardSpot(session)) return problems;
  }
  for (const check of drill?.cases ? checksOfCases(session) : checksOf(session)) {
    if (check.verdict !== "failed" || (check.type === NO_FINDINGS && hasErrorFinding)) continue;
    const id = check.case ? (check.symptom ?? check.name ?? check.type) : check.label;
    problems.push({
      ...common,
      id,
      rank: check.rank ?? drill?.rank ?? "misled",
      message: check.case ? check.message : `${id}: ${check.message}`,
      case: check.case,
      place: placeOfCheck(check),
      isUnanswered: check.data?.unanswered !== undefined,
    });
  }
  return problems;
}

/** What a case only advises. That a later fault never struck does not undo it. */
function adviceIn(session: SessionReport): Problem[] {
  const whole = casesPlayed(session);
  const spots = checksOf(session).filter(({ type }) => type !== UNSTRUCK_FAULTS);
  return ofCasesReached([...spots, ...adviceOf(session)])
    .filter((check) => check.advisory && whole.includes(check.case ?? ""))
    .map(({ case: id = "", name, type, message }) => ({
      session,
      id: name ?? type,
      bug: `${id.split(/[+@]/)[0]}:${name ?? type}`,
      rank: "waste",
      severity: "warning",
      message,
      case: id,
    }));
}

export function problemsOf(session: SessionReport): Problem[] {
  const findings = findingsIn(session);
  const failures = session.verdict === "failed" ? failuresIn(session, findings.some(isError)) : [];
  const unsteady = session.drill?.secondRun?.unsteady ?? [];
  // What a case advises may only follow from its failure.
  const advice = adviceIn(session).filter(
    (one) => !failures.some((failure) => failure.case === one.case),
  );
  return [...findings, ...failures, ...advice].map((one) => ({
    ...one,
    isUnsteady: unsteady.includes(one.id),
  }));
}
