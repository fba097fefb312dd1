// A run of several versions of one agent, whose answer is the comparison of each with the first.
import { InputError } from "@dhelix-e2e/base";
import type { Report, SessionReport } from "../model/schema.ts";
import { hasPassed } from "../model/sessions.ts";
import type { Sides } from "../statistics/exact-test.ts";
import { type Comparison, compareReports } from "./comparison.ts";
import { decide } from "./decide.ts";
import { Sequence } from "./in-sequence.ts";
import { describeAnswer } from "./wording.ts";

export type Result = NonNullable<Report["comparison"]>;

/** What is compared in a run. */
export interface Lineup {
  /** The names that the versions have in their sessions. The first is the base. */
  agents: readonly string[];
  untilDecided: boolean;
}

export interface VersionComparison extends Pick<Result, "answer" | "message"> {
  agent: string;
  /** Undefined when there was nothing to compare. */
  comparison?: Comparison;
}

const WORST_FIRST: readonly Result["answer"][] = [
  "regressed",
  "not comparable",
  "too few repeats",
  "improved",
  "no difference detected",
];

const UNBUILT_ADVICE =
  "The new version never asked the model. It runs in a copy without ignored files, so --build must also install its packages.";

function sidesOf(sessions: readonly SessionReport[], { agents }: Lineup): Sides<SessionReport[]>[] {
  const [base = [], ...others] = agents.map((name) =>
    sessions.filter(({ agent }) => agent === name),
  );
  return others.map((next) => ({ base, next }));
}

/** Whether the sequential test needs no more sessions of any version. */
export function areDecided(sessions: readonly SessionReport[], lineup: Lineup): boolean {
  const all = sidesOf(sessions, lineup);
  return all.every((sides) => new Sequence(sides, all.length).test.isDecided);
}

/** An agent that cannot even start does neither. */
export const hasScored = (session: SessionReport): boolean =>
  hasPassed(session) || (session.reward ?? 0) > 0;

/** Where "no difference" would be a false comfort, it says why. */
export function answerOf(
  comparison: Comparison,
  next: readonly SessionReport[],
): Pick<Result, "answer" | "message"> {
  const { answer, lostResults } = comparison;
  const message = describeAnswer(comparison);
  if (answer === "regressed") return { answer, message };
  if (lostResults.length > 0) {
    const lost = `Too many sessions of the new version have no result in: ${lostResults.join(", ")}.`;
    return { answer: "not comparable", message: lost };
  }
  if (answer === "improved" || next.some(hasScored)) return { answer, message };
  const advice = answer === "too few repeats" ? ` ${message}` : "";
  return { answer: "not comparable", message: `No session of the new version passed.${advice}` };
}

function compareSides(
  report: Report,
  { base, next }: Sides<SessionReport[]>,
  { agents, untilDecided }: Lineup,
): Comparison {
  const comparisons = agents.length - 1;
  const sequence = untilDecided ? new Sequence({ base, next }, comparisons) : undefined;
  const rounds = sequence?.test.rounds ?? Number.POSITIVE_INFINITY;
  const reportOf = (sessions: SessionReport[]): Report => ({
    ...report,
    comparison: undefined,
    sessions: sessions.filter(({ repeat }) => repeat < rounds),
  });
  return compareReports(reportOf(base), reportOf(next), {}, (contests, samples) =>
    sequence ? sequence.decide(contests, samples) : decide(contests, comparisons),
  );
}

function compareVersion(
  report: Report,
  sides: Sides<SessionReport[]>,
  lineup: Lineup,
): Omit<VersionComparison, "agent"> {
  try {
    const comparison = compareSides(report, sides, lineup);
    return { comparison, ...answerOf(comparison, sides.next) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const message = "No suite has passed or failed in both versions.";
    return { answer: "not comparable", message };
  }
}

const endedUnheard = ({ verdict, turns }: SessionReport): boolean =>
  (verdict === "failed" || verdict === "errored") &&
  turns.length > 0 &&
  turns.every(({ exchanges }) => exchanges === 0);

/** One for each version but the first. */
export function compareVersions(report: Report, lineup: Lineup): VersionComparison[] {
  return sidesOf(report.sessions, lineup).map((sides, at) => {
    const compared = compareVersion(report, sides, lineup);
    const mayNotStart = sides.next.length > 0 && sides.next.every(endedUnheard);
    const message = mayNotStart ? `${compared.message} ${UNBUILT_ADVICE}` : compared.message;
    return { ...compared, message, agent: lineup.agents[at + 1] ?? "" };
  });
}

/** None for a run of one version. */
export function comparisonsIn(report: Report): VersionComparison[] {
  if (!report.comparison) return [];
  const agents = (report.versions ?? []).map(({ agent }) => agent);
  return compareVersions(report, { agents, untilDecided: report.comparison.untilDecided });
}

export function worstAnswer(all: readonly VersionComparison[]): Pick<Result, "answer" | "message"> {
  const answer = WORST_FIRST.find((one) => all.some((version) => version.answer === one));
  const messages = all.map(({ agent, message }) =>
    all.length > 1 ? `${agent}: ${message}` : message,
  );
  return { answer: answer ?? "not comparable", message: messages.join(" ") };
}

/** A run that was cut short has no answer, unless the sequential test had already given one. */
export function verdictOfVersions(
  { sessions }: Report,
  all: readonly VersionComparison[],
): Report["verdict"] {
  const isDecided = all.every(({ comparison }) => comparison?.sequential?.isDecided);
  const hasAny = (verdict: string): boolean => sessions.some((one) => one.verdict === verdict);
  const { answer } = worstAnswer(all);
  if (!isDecided && hasAny("unfinished")) return "unfinished";
  if (answer === "regressed") return "failed";
  if (!isDecided && hasAny("cancelled")) return "cancelled";
  return answer === "not comparable" || answer === "too few repeats" ? "unverified" : "passed";
}
