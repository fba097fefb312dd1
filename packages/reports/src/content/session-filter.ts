// The viewer shares this file, so it needs no Node API.
import { groupBy } from "@dhelix-e2e/base";
import type { FindingReport, SessionReport, Setup } from "../model/schema.ts";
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
  /** A rule or an audit's bug, as `troubleName` names it. */
  trouble?: string;
  agent?: string;
}

export const isFiltered = ({
  text,
  failures,
  group,
  check,
  first,
  trouble,
  agent,
}: SessionFilter) => Boolean(text || failures || group || check || first || trouble || agent);

/** A rule that fired, or a bug of an audit. */
export interface NamedTrouble {
  id: string;
  severity: FindingReport["severity"];
}

export const troubleName = (severity: string, id: string): string => `${severity} ${id}`;

/** These are no failures. */
const UNTROUBLED = ["passed", "not applicable", "unfinished"];

export interface Filterable extends Setup, Pick<SessionReport, "id" | "suite"> {
  verdict: string;
  tags: string[];
  troubles: ReturnType<typeof troublesOf>;
}

const TURN = /\bturn\s+(\d+)\b/;
const MAX_MESSAGE = 200;

/** What went wrong in a session, as far as a filter asks: which checks, in which turns, and all that was said. */
export function troublesOf(session: SessionReport, bugs: readonly NamedTrouble[] = []) {
  const findings = session.findings ?? [];
  const named = [...bugs, ...findings.map(({ rule, severity }) => ({ id: rule, severity }))];
  const issues = issuesOf(session);
  const stopped = session.turns.flatMap(({ status }, turn) => (status === "failed" ? [turn] : []));
  const failed = issues.flatMap(({ verdict, turn }) => (verdict === "failed" ? (turn ?? []) : []));
  const messages = [
    stopReason(session) ?? "",
    ...issues.map(({ label, message }) => `${label} ${message}`),
  ];
  return {
    named: groupBy(named, ({ id, severity }) => [id, severity]).map(
      ([{ id, severity }]): NamedTrouble => ({ id, severity }),
    ),
    checks: issues.map(({ label }) => label),
    turns: [...stopped, ...failed, ...(session.divergence ? [session.divergence.turn] : [])],
    first:
      isTrial(session) && !hasPassed(session) ? `${firstFailingTurn(session) ?? "end"}` : undefined,
    text: messages.map((message) => clip(message, MAX_MESSAGE)).join("\n"),
  };
}

export function applyFilter<Row extends Filterable>(
  rows: readonly Row[],
  { text = "", failures, group, check, first, trouble, agent }: SessionFilter,
): Row[] {
  const turn = TURN.exec(text.toLowerCase())?.[1];
  const words = text.toLowerCase().replace(TURN, " ").split(/\s+/);
  return rows.filter((row) => {
    const { id, verdict, tags, troubles } = row;
    const names = troubles.named.map((one) => troubleName(one.severity, one.id));
    if (failures && UNTROUBLED.includes(verdict)) return false;
    if (trouble && !names.includes(trouble)) return false;
    if (agent && row.agent !== agent) return false;
    if (group && groupName(row) !== group) return false;
    if (check && !troubles.checks.includes(check)) return false;
    if (first && troubles.first !== first) return false;
    if (turn && !troubles.turns.includes(Number(turn))) return false;
    const about = [id, describeSetup(row), verdict, troubles.text, ...names, ...tags]
      .join(" ")
      .toLowerCase();
    return words.every((word) => about.includes(word));
  });
}
