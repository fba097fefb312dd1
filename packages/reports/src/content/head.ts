import { groupBy, unique } from "@dhelix-e2e/base/lists";
import type { Report, SessionReport } from "../model/schema.ts";
import { tokensOf } from "../model/sessions.ts";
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
import { describeStacksTested } from "./stacks.ts";

export type Fact = [label: string, value: string];

export function runFacts({ runId, createdAt, regradedFrom, score, sessions }: Report): Fact[] {
  return [
    ["Run", regradedFrom ? `${runId}, regraded from ${regradedFrom}` : runId],
    ["Date", formatDate(createdAt)],
    ["Agent", agentsOf(sessions).join(", ")],
    ["Model", unique(sessions.map(({ model }) => model)).join(", ")],
    ["Replies from", repliesOf(sessions).join("; ")],
    ["Stacks tested", describeStacksTested(sessions)],
    ["Score", formatScore(score)],
  ];
}

export function usageFacts({ usage }: Pick<Report, "usage">): Fact[] {
  return [
    ["Time", formatTime(usage.durationMs)],
    ["Tokens", formatTokens(tokensOf(usage))],
    ["Cost", formatCost(usage.costUsd)],
  ];
}

/** What qualifies a session's result, whatever its verdict. */
export function sessionNotes({
  warnings,
  resumed,
  journalDiverged,
  wentLive,
  sandbox,
}: SessionReport): string[] {
  const isUnconfined =
    sandbox === "none" && !warnings.some((warning) => /no sandbox/i.test(warning));
  return [
    ...warnings,
    ...(isUnconfined ? ["No sandbox: the agent could reach whatever its user can."] : []),
    ...(resumed
      ? ["Resumed after an interruption, by replaying the replies that it already had."]
      : []),
    ...(journalDiverged ? ["The resumed session left its journal and went on live."] : []),
    ...(wentLive?.divergence
      ? [
          `Went live in turn ${wentLive.turn}, where ${wentLive.divergence.field} differed from the recording.`,
        ]
      : []),
  ];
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

export interface SharedDrift {
  finding: SessionReport["drift"][number];
  sessions: string[];
}

/** One changed line is one finding, however many sessions met it. */
export function driftOf(sessions: readonly SessionReport[]): SharedDrift[] {
  const found = sessions.flatMap(({ id, drift }) => drift.map((finding) => ({ id, finding })));
  return groupBy(found, ({ finding }) => [finding.field, finding.diff]).map((same) => ({
    finding: same[0].finding,
    sessions: unique(same.map(({ id }) => id)),
  }));
}
