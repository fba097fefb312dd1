import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { agentCatalog } from "@dhelix-e2e/agents";
import {
  conversations,
  type Event,
  isError,
  type Problem,
  problemsOf,
  suiteText,
} from "@dhelix-e2e/audit";
import { groupBy, stateHome, writeAtomically } from "@dhelix-e2e/base";
import type { RunState } from "@dhelix-e2e/core";
import type { PlannedRun, RunHooks, RunRequest } from "@dhelix-e2e/core/run";
import { buildReport } from "@dhelix-e2e/reports";
import fc from "fast-check";
import { executeRun } from "../runs/execute.ts";
import { planRequest, trySessions } from "../runs/plan.ts";

/** Each try is a session of the agent. Leaving out the events that remain takes at most 12 more. */
const MAX_TRIES_TO_SHRINK = 48;

export interface ExploreOptions {
  count: number;
  seed: number;
  /** Where the shrunken failures are written. */
  folder: string;
  /** Whether a baseline lists it. Such a problem is not shrunk. */
  isKnown(problem: Problem): boolean;
}

export interface ExploreHooks extends RunHooks {
  onPlanned(run: PlannedRun): void;
  say(message: string): void;
}

/** Each conversation has a seed of its own, from which it is made again to be shrunk. */
const ONE_CONVERSATION = { numRuns: 1, unbiased: true };

/** A check's label holds its turn and its position, which shrinking changes. */
const kindOf = ({ id }: Problem): string => id.replace(/(?: \(\d+\))? after turn \d+$/, "");

const problemsIn = (state: RunState): Problem[] => buildReport(state).sessions.flatMap(problemsOf);

function writeSuite(folder: string, id: string, events: readonly Event[]): string {
  const path = join(folder, id, "suite.yaml");
  writeAtomically(path, suiteText(id, events));
  return path;
}

/** The user's actions that every agent has the means for, so that all get the same conversations. */
function sharedActions({ inputs }: PlannedRun): ("interrupt" | "kill")[] {
  const drivers = Object.values(inputs.agents).map((agent) => agentCatalog.driverFor(agent));
  const actions = ["interrupt", "kill"] as const;
  return actions.filter((action) => drivers.every(({ means }) => means?.includes(action)));
}

/** The smallest conversation that still `shows` what that of `seed` did. Undefined when `signal` aborts the search. */
async function smallest(
  arbitrary: fc.Arbitrary<Event[]>,
  seed: number,
  shows: (events: Event[]) => Promise<unknown>,
  signal: AbortSignal,
): Promise<Event[] | undefined> {
  const results = new Map<string, boolean>();
  const holds = async (events: Event[]): Promise<boolean> => {
    const text = suiteText("try", events);
    if (results.size === 0) results.set(text, false);
    if (!results.has(text) && results.size < MAX_TRIES_TO_SHRINK && !signal.aborted) {
      results.set(text, !(await shows(events)));
    }
    return results.get(text) ?? true;
  };
  const search = await fc.check(fc.asyncProperty(arbitrary, holds), { ...ONE_CONVERSATION, seed });
  if (!search.counterexample || signal.aborted) return undefined;
  // fast-check comes to a list's last events only after all else, and may have no tries left by then.
  let [kept] = search.counterexample;
  for (let at = kept.length - 1; at >= 0 && kept.length > 1 && !signal.aborted; at--) {
    const fewer = kept.toSpliced(at, 1);
    if (await shows(fewer)) kept = fewer;
  }
  return kept;
}

/** Runs generated conversations, and writes the smallest one that shows each distinct failure as a suite. */
export async function explore(
  request: RunRequest,
  { count, seed, folder, isKnown }: ExploreOptions,
  hooks: ExploreHooks,
): Promise<{ state: RunState; problems: Problem[] }> {
  const { signal, say } = hooks;
  const scratch = mkdtempSync(join(tmpdir(), "dhelix-e2e-explore-"));
  const plan = (suites: string[], out?: string): Promise<PlannedRun> =>
    planRequest({ ...request, suites, out }, hooks);

  /** The same problem, if the suite at `path` shows it. */
  async function tryFor(problem: Problem, path: string): Promise<Problem | undefined> {
    const planned = await plan([path]);
    const own = planned.manifest.sessions.filter(({ agent }) => agent === problem.session.agent);
    const problems = problemsIn(await trySessions(planned, own, hooks));
    return problems.find((one) => isError(one) && kindOf(one) === kindOf(problem));
  }

  /** Gives the problem as it was found, if no smaller conversation shows it again. */
  async function shrink(
    problem: Problem,
    arbitrary: fc.Arbitrary<Event[]>,
    own: number,
  ): Promise<Problem> {
    const { agent, suite } = problem.session;
    say(`Shrinking ${suite}, in which ${agent} shows: ${kindOf(problem)}`);
    const shows = (events: Event[]): Promise<unknown> =>
      tryFor(problem, writeSuite(scratch, "try", events));
    const events = await smallest(arbitrary, own, shows, signal);
    if (!events) return problem;
    const id = `${agent}-${kindOf(problem)}`.toLowerCase().replace(/[^a-z0-9]+/g, "-");
    const path = writeSuite(folder, id, events);
    say(`Wrote ${path}`);
    return (await tryFor(problem, path)) ?? problem;
  }

  try {
    const arbitrary = conversations(sharedActions(await plan([writeSuite(scratch, "empty", [])])));
    const seeds = fc.sample(fc.integer(), { seed, numRuns: count, unbiased: true });
    const seedOfSuite = new Map(seeds.map((own, at) => [`explored-${seed}-${at + 1}`, own]));
    const paths = [...seedOfSuite].map(([id, own]) => {
      const [events = []] = fc.sample(arbitrary, { ...ONE_CONVERSATION, seed: own });
      return writeSuite(join(stateHome(), "explored"), id, events);
    });
    const planned = await plan(paths, request.out);
    hooks.onPlanned(planned);
    const state = await executeRun(planned, hooks);

    const problems: Problem[] = [];
    const likenessOf = (one: Problem): unknown => [one.session.agent, kindOf(one), one.severity];
    for (const same of groupBy(problemsIn(state), likenessOf)) {
      const [first = same[0]] = same.toSorted(
        (a, b) => a.session.totalTurns - b.session.totalTurns,
      );
      const own = seedOfSuite.get(first.session.suite);
      const isWorthShrinking = isError(first) && !isKnown(first) && !signal.aborted;
      if (isWorthShrinking && own !== undefined) problems.push(await shrink(first, arbitrary, own));
      else problems.push(...same);
    }
    return { state, problems };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
