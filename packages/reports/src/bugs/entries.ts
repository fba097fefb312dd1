/** What is said of each bug, as data that the terminal, Markdown and the viewer all show. */
import { nameFirst, unique } from "@dhelix-e2e/base";
import type { Rank } from "@dhelix-e2e/core";
import { harmOf } from "@dhelix-e2e/fixtures/rules";
import { placeOf } from "../content/findings.ts";
import type { FindingReport, SessionReport } from "../model/schema.ts";
import { clip, counted } from "../model/wording.ts";
import type { ProblemPlace } from "../requests/diff.ts";
import { harmOfAdvice } from "./advice.ts";
import { type Bug, isAlone, kindOfCase } from "./bugs.ts";
import { isError, missedHardSpot, type Problem } from "./problems.ts";

const MAX_NAMED = 6;
const MAX_MESSAGE = 700;
const MAX_CHECKS = 4;

/** What each session of an audit is. */
export type AuditSubject = "drill" | "recording";

export interface BugEntry {
  /** As a baseline knows it. */
  id: string;
  title: string;
  agent: string;
  severity: Problem["severity"];
  rank: Rank;
  isUnsteady: boolean;
  /** What it does to users. */
  harm: string;
  /** What should have held, such as "The law: …". */
  expectation?: string;
  /** Lines of plain text. */
  evidence: string;
  /** Such as "Seen in 3 drills: a, b, c." */
  reach?: string;
  /** The smallest case that shows it. */
  smallestCase?: string;
  /** The ids of the sessions that show it. `place` and `reproduce` are of the first. */
  sessions: string[];
  place: ProblemPlace;
  reproduce: string;
}

export const UNSTEADY_NOTE =
  "This did not come again in a second run, so the command below may pass.";

export const nameSome = (names: readonly string[]): string => nameFirst(names, MAX_NAMED);

/** A session of cases goes by their subject, since its own name changes with them. */
export const drillName = ({ suite, drill }: SessionReport): string =>
  drill?.cases?.[0]?.split(/[+@]/)[0] ?? suite;

export const nameDrills = (sessions: readonly SessionReport[]): string =>
  nameSome(unique(sessions.map(drillName)));

export const titleOf = ({ bug, finding, session }: Problem): string =>
  finding || session.drill?.cases ? bug : `${bug} failed`;

type Account = Pick<
  BugEntry,
  "harm" | "expectation" | "evidence" | "reach" | "smallestCase" | "place"
>;

function ruleAccount(bug: Bug, finding: FindingReport, subject: AuditSubject): Account {
  const [{ id, message, session }] = bug;
  const sessions = bug.map((problem) => problem.session);
  return {
    harm: harmOf(id),
    evidence: `${placeOf(finding)}: ${message}\n${finding.evidence ?? ""}`.trimEnd(),
    reach: `Seen in ${counted(sessions.length, subject)}: ${nameDrills(sessions)}.`,
    smallestCase: isAlone(session) ? session.drill?.cases?.[0] : undefined,
    place: { turn: finding.turn, exchange: finding.exchange },
  };
}

/** A drill that was cut short has not shown the harm that it looks for. */
const CUT_SHORT = {
  time_limit: "The agent ran out of time.",
  crash: "The agent crashed, or ended a turn with an error.",
};

function harmOfDrill({ id, session, case: inCase }: Problem, advice: string | undefined): string {
  const { stoppedBy, drill } = session;
  if (missedHardSpot(session)) return "The agent stopped before the hard spot.";
  if (stoppedBy && (!inCase || id === stoppedBy)) return CUT_SHORT[stoppedBy];
  return advice ?? drill?.harm ?? "";
}

function placeOfCase({ session, case: inCase }: Problem): ProblemPlace {
  const turn = session.turns.findLastIndex(({ name }) => name === inCase);
  return turn < 0 ? {} : { turn };
}

function drillAccount(bug: Bug): Account {
  const [first] = bug;
  const { drill } = first.session;
  const advice = isError(first) ? undefined : harmOfAdvice(first.id);
  const shown = drill?.cases ? [first] : bug;
  const messages = unique(shown.map(({ message }) => clip(message, MAX_MESSAGE)));
  const cases = unique(bug.flatMap((problem) => problem.case ?? []));
  const kinds = nameSome(unique(cases.map(kindOfCase)));
  return {
    harm: harmOfDrill(first, advice),
    expectation:
      drill && !advice ? `The ${drill.cases ? "law" : "drill"}: ${drill.description}` : undefined,
    evidence: messages.slice(0, MAX_CHECKS).join("\n"),
    reach: cases.length > 1 ? `Seen in ${counted(cases.length, "case")}: ${kinds}.` : undefined,
    smallestCase: first.case,
    place: first.place ?? placeOfCase(first),
  };
}

export function bugEntry(bug: Bug, subject: AuditSubject): BugEntry {
  const [first] = bug;
  const { session, finding, severity, rank } = first;
  return {
    id: first.bug,
    title: titleOf(first),
    agent: session.agent,
    severity,
    rank,
    isUnsteady: bug.every(({ isUnsteady }) => isUnsteady),
    ...(finding ? ruleAccount(bug, finding, subject) : drillAccount(bug)),
    sessions: unique(bug.map((problem) => problem.session.id)),
    reproduce: session.reproduce,
  };
}
