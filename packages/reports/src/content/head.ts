// The facts and notes that head a run or a session.
import { groupBy, sum, unique } from "@dhelix-e2e/base";
import { CRITERIA } from "@dhelix-e2e/core";
import type { Report, SessionReport, UsageReport } from "../model/schema.ts";
import { adviceOf, tokensOf } from "../model/sessions.ts";
import {
  agentsOf,
  counted,
  formatCost,
  formatDate,
  formatScore,
  formatTime,
  formatTokens,
  repliesOf,
} from "../model/wording.ts";
import { describeStacksTested, stacksOf } from "./stacks.ts";

export type Fact = [label: string, value: string];

export function runFacts(report: Report): Fact[] {
  const { runId, label, createdAt, regradedFrom, score, sessions } = report;
  const [version, other] = report.versions ?? [];
  const priceLists = unique(sessions.flatMap(({ priceList }) => priceList ?? []));
  const stacks: Fact = ["Stacks tested", describeStacksTested(sessions)];
  const rating: Fact = ["Score", formatScore(score)];
  return [
    ["Run", regradedFrom ? `${runId}, regraded from ${regradedFrom}` : runId],
    ...(label === undefined ? [] : [["Label", label] satisfies Fact]),
    ["Date", formatDate(createdAt)],
    ["Agent", agentsOf(sessions).join(", ")],
    ...(version && !other
      ? [["Built from", `${version.ref} (${version.commit.slice(0, 7)})`] satisfies Fact]
      : []),
    ["Model", unique(sessions.map(({ model }) => model)).join(", ")],
    ["Replies from", repliesOf(sessions).join("; ")],
    ...(priceLists.length > 0 ? [["Prices from", priceLists.join(", ")] satisfies Fact] : []),
    ...(stacksOf(sessions).length > 0 ? [stacks] : []),
    ...(sessions.some(({ judgement }) => judgement) ? [rating] : []),
  ];
}

/** A total with an unknown part still shows the part that is known. */
function describeCost(usage: UsageReport, sessions: readonly SessionReport[]): string {
  const known = sum(sessions.map((session) => session.usage.costUsd ?? 0));
  return usage.costUsd === null && known > 0
    ? `${formatCost(known)} + unknown`
    : formatCost(usage.costUsd);
}

type Spender = Pick<Report, "usage"> & Partial<Pick<Report, "sessions">>;

export function usageFacts({ usage, sessions = [] }: Spender): Fact[] {
  return [
    ["Time", formatTime(usage.durationMs)],
    ["Tokens", formatTokens(tokensOf(usage))],
    ["Cost", describeCost(usage, sessions)],
  ];
}

const LABELS: Record<string, string> = CRITERIA;

export function describeJudgement({ judgement }: SessionReport): string {
  if (!judgement) return formatScore(null);
  if (judgement.score === null) {
    return `${formatScore(null)}${judgement.problem ? `: ${judgement.problem}` : ""}`;
  }
  return `${formatScore(judgement.score)} by ${judgement.model}${judgement.replies === "cassette" ? ", replayed" : ""}`;
}

export function ratingFacts({ judgement }: SessionReport): Fact[] {
  return (judgement?.ratings ?? []).map(({ criterion, rating, reason, cites }) => [
    LABELS[criterion] ?? criterion,
    `${rating === null ? "not rated" : `${rating}/5`}. ${reason}${cites.length > 0 ? ` (${cites.join(", ")})` : ""}`,
  ]);
}

/** What qualifies a session's result, whatever its verdict. */
export function sessionNotes(session: SessionReport): string[] {
  const { warnings, resumed, journalDiverged, wentLive, sandbox } = session;
  const isUnconfined =
    sandbox === "none" && !warnings.some((warning) => /no sandbox/i.test(warning));
  const notes = [
    session.knownFailure && `Known failure: ${session.knownFailure}`,
    ...warnings,
    ...adviceOf(session).map(({ label }) => `The advisory check ${label} failed.`),
    isUnconfined && "No sandbox: the agent could reach whatever its user can.",
    resumed && "Resumed after an interruption, by replaying the replies that it already had.",
    journalDiverged && "The resumed session left its journal and went on live.",
    wentLive?.divergence &&
      `Went live in turn ${wentLive.turn}, where ${wentLive.divergence.field} differed from the recording.`,
  ];
  return notes.filter((note) => typeof note === "string");
}

const MAX_NAMED = 3;

export function nameSessions(ids: readonly string[]): string {
  return ids.length > MAX_NAMED
    ? `${counted(ids.length, "session")}, such as ${ids[0]}`
    : ids.join(", ");
}

/** Each note once, with the sessions that it concerns. */
export function runNotes({ sessions, missingAgents }: Report): string[] {
  const notes = sessions.flatMap((session) =>
    sessionNotes(session).map((note) => ({ note, id: session.id })),
  );
  return [
    ...(missingAgents.length > 0
      ? [`Not installed, and so not run: ${missingAgents.join(", ")}.`]
      : []),
    ...groupBy(notes, ({ note }) => note).map((same) =>
      same.length === sessions.length
        ? same[0].note
        : `${same[0].note} (${nameSessions(same.map(({ id }) => id))})`,
    ),
  ];
}
