/** From the problems of all sessions to a list of bugs, in which one cause is one entry. */
import { type Group, groupBy, unique } from "@dhelix-e2e/base";
import { RANKS } from "@dhelix-e2e/core";
import type { BugReport, SessionReport } from "../model/schema.ts";
import { isTrial } from "../model/sessions.ts";
import { isError, type Problem, problemsOf, STOPPED } from "./problems.ts";

const STOPS = [STOPPED, "crash", "time_limit"];

/** The first problem is the one to show. */
export type Bug = Group<Problem>;

/** A case is named like `edit+crlf+two-lines@3`: its subject, its traits, and the number that picks their variants. */
export const kindOfCase = (id: string): string => id.replace(/@\d+$/, "");
const partsOf = (id = ""): string[] => kindOfCase(id).split("+");

export const isAlone = ({ drill }: SessionReport): boolean => (drill?.cases?.length ?? 1) === 1;

/**
 * A provider that refuses a request ends the conversation, and all that fails after that follows from it. A call that
 * was dropped has no result to check.
 */
function withoutConsequences(problems: readonly Problem[]): Problem[] {
  return groupBy(problems, ({ session }) => session.id).flatMap((same) => {
    const isExplained =
      same.some(({ id }) => STOPS.includes(id)) &&
      same.some((problem) => problem.finding && isError(problem));
    const dropsCalls = same.some(({ id }) => id === "call-dropped");
    const follows = (one: Problem): boolean =>
      one.isUnanswered && dropsCalls ? true : isExplained && (!one.case || STOPS.includes(one.id));
    return same.filter((one) => one.finding || !follows(one));
  });
}

/** Other cases may bring an agent to a limit of its own, so a stop counts only if its case alone brings it about. */
function givenItsRunAlone(
  problem: Problem,
  all: readonly Problem[],
  alone: readonly SessionReport[],
): Problem {
  const { session, case: id } = problem;
  const again = alone.findLast(
    ({ agent, drill }) => agent === session.agent && drill?.cases?.[0] === id,
  );
  if (
    !id ||
    !again ||
    !isError(problem) ||
    all.some((one) => one.session === again && isError(one))
  )
    return problem;
  if (!STOPS.includes(problem.id) || isAlone(session)) return { ...problem, isUnsteady: true };
  return { ...problem, case: undefined, bug: "stops-among-many-cases", severity: "warning" };
}

/** Steady before unsteady, fewer traits before more, and alone before among others. */
const sizeOf = (one: Problem): number =>
  Number(one.isUnsteady) * 1000 + partsOf(one.case).length * 2 + Number(!isAlone(one.session));

/** A failure is put down to the smallest case that has only traits of its own, and fails in the same way. */
function withCauses(problems: readonly Problem[]): Problem[] {
  const causes: Problem[] = [];
  return problems
    .toSorted((a, b) => sizeOf(a) - sizeOf(b))
    .map((problem) => {
      if (!problem.case || !isError(problem)) return problem;
      // What shows only among other cases is the doing of one of those, so any that fails alike explains it.
      const parts = partsOf(problem.case);
      const compared = (id?: string): string[] =>
        partsOf(id).slice(0, problem.isUnsteady ? 1 : undefined);
      const cause = causes.find(
        (one) =>
          one.session.agent === problem.session.agent &&
          one.id === problem.id &&
          compared(one.case).every((part) => parts.includes(part)),
      );
      if (!cause) causes.push(problem);
      return { ...problem, bug: `${kindOfCase(cause?.case ?? problem.case)}:${problem.id}` };
    });
}

export function problemsIn(sessions: readonly SessionReport[]): Problem[] {
  const all = sessions.flatMap(problemsOf);
  const alone = sessions.filter(
    (one) => one.drill?.cases && isAlone(one) && (isTrial(one) || one.notApplicable),
  );
  const explained = new Set(withoutConsequences(all));
  // A baseline lists each problem of a drill, also one that follows from another.
  const kept = all.filter((one) => !one.case || explained.has(one));
  return withCauses(kept.map((one) => givenItsRunAlone(one, all, alone)));
}

/** A rule that fires only where cases fail, and also where one fails alone, is a symptom of their bug. */
function isSymptom(bug: Bug, causes: readonly Problem[]): boolean {
  const failsCase = ({ session }: Problem): boolean =>
    causes.some((one) => one.session === session && one.case && isError(one));
  return (
    bug.every((one) => one.finding && failsCase(one)) && bug.some((one) => isAlone(one.session))
  );
}

/**
 * An agent that dies with the same words of its own has met the same bug, in whichever case. So have tools that fail on
 * the same kind of path, since they share the code that reads one.
 */
function causeOf({ id, bug, message }: Problem): string {
  const words = id === "crash" ? /the agent reported: (.+)/.exec(message)?.[1] : undefined;
  const path = /^(?:read|write|edit)\+(name-[\w-]+|[\w-]+-in-path):/.exec(bug)?.[1];
  return words ?? path ?? bug;
}

/** Worst first. */
export function bugsOf(problems: readonly Problem[]): Bug[] {
  const causes = withoutConsequences(problems).toSorted(
    (a, b) => sizeOf(a) - sizeOf(b) || RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank),
  );
  const bugs = groupBy(causes, (one) => [one.session.agent, causeOf(one), one.severity]);
  return bugs
    .filter((bug) => !isSymptom(bug, causes))
    .toSorted(
      (a, b) =>
        Number(isError(b[0])) - Number(isError(a[0])) ||
        RANKS.indexOf(a[0].rank) - RANKS.indexOf(b[0].rank) ||
        Number(!a[0].finding) - Number(!b[0].finding) ||
        a[0].bug.localeCompare(b[0].bug),
    );
}

export function bugReports(sessions: readonly SessionReport[]): BugReport[] {
  const errors = bugsOf(problemsIn(sessions)).filter(([first]) => isError(first));
  return errors.map((problems) => {
    const [{ bug: id, session, rank: harm, message }] = problems;
    return {
      id,
      agent: session.agent,
      harm,
      message,
      sessions: unique(problems.map((one) => one.session.id)),
      cases: unique(problems.flatMap((one) => one.case ?? [])),
      unsteady: problems.every(({ isUnsteady }) => isUnsteady),
    };
  });
}
