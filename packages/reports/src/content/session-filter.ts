// The viewer shares this file, so it needs no Node API.
import type { SessionReport, Setup } from "../model/schema.ts";
import { firstFailingTurn, hasPassed, isTrial } from "../model/sessions.ts";
import { clip, describeSetup, groupName } from "../model/wording.ts";
import { issuesOf, stopReason } from "./failure.ts";

/** Picks sessions. Its values are text, because a page keeps it in its address. */
export interface SessionFilter {
  /** Words that must all occur. `turn 2` among them means a failure in that turn. */
  text?: string;
  failures?: string;
  /** One suite, agent and source of replies, as `groupName` names it. */
  group?: string;
  /** The label of a check that did not pass. */
  check?: string;
  /** Where the session first failed: a turn's number, or `end`. */
  first?: string;
}

export interface Filterable extends Setup, Pick<SessionReport, "id" | "suite" | "verdict"> {
  tags: string[];
  troubles: ReturnType<typeof troublesOf>;
}

const TURN = /\bturn\s+(\d+)\b/;
const MAX_MESSAGE = 200;

/** What went wrong in a session, as far as a filter asks: which checks, in which turns, and all that was said. */
export function troublesOf(session: SessionReport) {
  const issues = issuesOf(session);
  const stopped = session.turns.flatMap(({ status }, turn) => (status === "failed" ? [turn] : []));
  const failed = issues.flatMap(({ verdict, turn }) => (verdict === "failed" ? (turn ?? []) : []));
  const messages = [
    stopReason(session) ?? "",
    ...issues.map(({ label, message }) => `${label} ${message}`),
  ];
  return {
    checks: issues.map(({ label }) => label),
    turns: [...stopped, ...failed, ...(session.divergence ? [session.divergence.turn] : [])],
    first:
      isTrial(session) && !hasPassed(session) ? `${firstFailingTurn(session) ?? "end"}` : undefined,
    text: messages.map((message) => clip(message, MAX_MESSAGE)).join("\n"),
  };
}

export function applyFilter<Row extends Filterable>(
  rows: readonly Row[],
  { text = "", failures, group, check, first }: SessionFilter,
): Row[] {
  const turn = TURN.exec(text.toLowerCase())?.[1];
  const words = text.toLowerCase().replace(TURN, " ").split(/\s+/);
  return rows.filter((row) => {
    const { id, verdict, tags, troubles } = row;
    if (failures && hasPassed(row)) return false;
    if (group && groupName(row) !== group) return false;
    if (check && !troubles.checks.includes(check)) return false;
    if (first && troubles.first !== first) return false;
    if (turn && !troubles.turns.includes(Number(turn))) return false;
    const about = [id, describeSetup(row), verdict, troubles.text, ...tags].join(" ").toLowerCase();
    return words.every((word) => about.includes(word));
  });
}
