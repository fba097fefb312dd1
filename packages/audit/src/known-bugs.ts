/** The entries of a baseline for what the laws find. They name a bug, so further cases of it are known too. */
import { groupBy } from "@dhelix-e2e/base";
import { checksOfCases, kindOfCase, type Problem, type SessionReport } from "@dhelix-e2e/reports";
import type { Baseline, KnownBug, KnownProblem } from "./baseline.ts";
import { CASES_OF_DRILL } from "./laws/drills.ts";

const casesOf = (drill: string): string[] | undefined =>
  Object.hasOwn(CASES_OF_DRILL, drill) ? CASES_OF_DRILL[drill] : undefined;

const isWithin = (kind: string, wider: string): boolean =>
  kind.split("+").every((part) => wider.split("+").includes(part));

export function coversBug({ agent, bug }: KnownBug, problem: Problem): boolean {
  if (agent !== problem.session.agent) return false;
  const [kind = "", symptom] = bug.split(":");
  if (!problem.case) return bug === problem.bug;
  return symptom === problem.id && isWithin(kind, kindOfCase(problem.case));
}

/** Whether a law has found what the entry lists: the same rule, or a failure of the case that stands for its drill. */
export function standsFor(
  { agent, drill, problem: listed }: KnownProblem,
  problem: Problem,
): boolean {
  if (agent !== problem.session.agent) return false;
  if (!problem.case) return listed === problem.id;
  const [smallest = ""] = problem.bug.split(":");
  // A failure of the plain case is more than the entry knew of.
  const stands = (kind: string): boolean =>
    kind === smallest || (smallest.includes("+") && isWithin(smallest, kind));
  return casesOf(drill)?.some(stands) ?? false;
}

/** The entries of which an audit of every law has tried the case, and found nothing. */
export function mendedBugs(
  { known, bugs = [] }: Baseline,
  sessions: readonly SessionReport[],
  errors: readonly Problem[],
): (KnownProblem | KnownBug)[] {
  const tried = new Set(
    sessions.flatMap((one) =>
      checksOfCases(one).map((check) => `${one.agent} ${kindOfCase(check.case ?? "")}`),
    ),
  );
  const wasTried = ({ agent, bug }: KnownBug): boolean =>
    bug.includes(":")
      ? tried.has(`${agent} ${bug.split(":")[0]}`)
      : sessions.some((one) => one.agent === agent);
  const wasReplaced = ({ agent, drill }: KnownProblem): boolean =>
    casesOf(drill)?.every((kind) => tried.has(`${agent} ${kind}`)) ?? false;
  return [
    ...known.filter((entry) => wasReplaced(entry) && !errors.some((one) => standsFor(entry, one))),
    ...bugs.filter((entry) => wasTried(entry) && !errors.some((one) => coversBug(entry, one))),
  ];
}

export function newBugs(errors: readonly Problem[]): KnownBug[] {
  return groupBy(errors, ({ session, bug }) => [session.agent, bug])
    .map((same) => ({
      agent: same[0].session.agent,
      bug: same[0].bug,
      unsteady: same.every(({ isUnsteady }) => isUnsteady) || undefined,
    }))
    .sort((a, b) => a.bug.localeCompare(b.bug));
}
