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
  tryRun,
} from "@dhelix-e2e/audit";
import { groupBy, stateHome, writeAtomically } from "@dhelix-e2e/base";
import type { RunState } from "@dhelix-e2e/core";
import type { PlannedRun, RunHooks, RunRequest } from "@dhelix-e2e/core/run";
import { buildReport } from "@dhelix-e2e/reports";
import fc from "fast-check";
import { executeRun } from "../runs/execute.ts";
import { planRequest } from "../runs/plan.ts";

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

export interface Exploration {
  state: RunState;
  /** One for each distinct failure, from the smallest conversation that shows it. */
  problems: Problem[];
}

/** Each conversation has a seed of its own, from which it is made again to be shrunk. */
const replayOf = (seed: number): { seed: number; numRuns: number; unbiased: boolean } => ({
  seed,
  numRuns: 1,
  unbiased: true,
});

/** A check's label holds its turn and its position, which shrinking changes. */
const kindOf = ({ id }: Problem): string => id.replace(/(?: \(\d+\))? after turn \d+$/, "");

const problemsIn = (state: RunState): Problem[] => buildReport(state).sessions.flatMap(problemsOf);

function writeSuite(folder: string, id: string, events: readonly Event[]): string {
  const path = join(folder, id, "suite.yaml");
  writeAtomically(path, suiteText(id, events));
  return path;
}

class Explorer {
  constructor(
    private readonly request: RunRequest,
    private readonly options: ExploreOptions,
    private readonly hooks: ExploreHooks,
    private readonly scratch: string,
  ) {}

  async explore(): Promise<Exploration> {
    const { count, seed, isKnown } = this.options;
    const arbitrary = conversations(await this.userActions());
    const seeds = fc.sample(fc.integer(), { seed, numRuns: count, unbiased: true });
    const seedOfSuite = new Map(seeds.map((own, at) => [`explored-${seed}-${at + 1}`, own]));
    const paths = [...seedOfSuite].map(([id, own]) => {
      const [events = []] = fc.sample(arbitrary, replayOf(own));
      return writeSuite(join(stateHome(), "explored"), id, events);
    });
    const planned = await this.plan(paths, this.request.out);
    this.hooks.onPlanned(planned);
    const state = await executeRun(planned, this.hooks);

    const problems: Problem[] = [];
    const kinds = groupBy(problemsIn(state), (one) => [
      one.session.agent,
      kindOf(one),
      one.severity,
    ]);
    for (const same of kinds) {
      const [first] = same.toSorted((a, b) => a.session.totalTurns - b.session.totalTurns);
      const own = seedOfSuite.get(first?.session.suite ?? "");
      const isWorthShrinking =
        first && isError(first) && !isKnown(first) && !this.hooks.signal.aborted;
      if (isWorthShrinking && own !== undefined)
        problems.push(await this.shrink(first, arbitrary, own));
      else problems.push(...same);
    }
    return { state, problems };
  }

  private plan(suites: string[], out?: string): Promise<PlannedRun> {
    return planRequest({ ...this.request, suites, out }, this.hooks.warn, () => this.hooks.signal);
  }

  /** Those that every agent has the means for, so that all get the same conversations. */
  private async userActions(): Promise<("interrupt" | "kill")[]> {
    const { inputs } = await this.plan([writeSuite(this.scratch, "empty", [])]);
    const drivers = Object.values(inputs.agents).map((agent) => agentCatalog.driverFor(agent));
    const actions = ["interrupt", "kill"] as const;
    return actions.filter((action) => drivers.every(({ means }) => means?.includes(action)));
  }

  /** The same problem, if the suite at `path` shows it. */
  private async tryFor(problem: Problem, path: string): Promise<Problem | undefined> {
    const planned = await this.plan([path]);
    const sessions = planned.manifest.sessions.filter(
      ({ agent }) => agent === problem.session.agent,
    );
    const state = await tryRun(
      { ...planned, manifest: { ...planned.manifest, sessions } },
      this.hooks,
    );
    return problemsIn(state).find((one) => isError(one) && kindOf(one) === kindOf(problem));
  }

  /** fast-check comes to a list's last events only after all else, and may have no tries left by then. */
  private async withoutIdleEvents(problem: Problem, events: readonly Event[]): Promise<Event[]> {
    let kept = [...events];
    for (let at = kept.length - 1; at >= 0 && kept.length > 1; at--) {
      if (this.hooks.signal.aborted) break;
      const fewer = kept.toSpliced(at, 1);
      if (await this.tryFor(problem, writeSuite(this.scratch, "try", fewer))) kept = fewer;
    }
    return kept;
  }

  /** Gives the problem as it was found, if no smaller conversation shows it again. */
  private async shrink(
    problem: Problem,
    arbitrary: fc.Arbitrary<Event[]>,
    seed: number,
  ): Promise<Problem> {
    const { signal, say } = this.hooks;
    const { agent, suite } = problem.session;
    say(`Shrinking ${suite}, in which ${agent} shows: ${kindOf(problem)}`);
    const results = new Map<string, boolean>();
    const holds = async (events: Event[]): Promise<boolean> => {
      const text = suiteText("try", events);
      if (results.size === 0) results.set(text, false);
      if (!results.has(text) && results.size < MAX_TRIES_TO_SHRINK && !signal.aborted) {
        results.set(text, !(await this.tryFor(problem, writeSuite(this.scratch, "try", events))));
      }
      return results.get(text) ?? true;
    };
    const { counterexample } = await fc.check(fc.asyncProperty(arbitrary, holds), replayOf(seed));
    if (!counterexample || signal.aborted) return problem;

    const id = `${agent}-${kindOf(problem)}`.toLowerCase().replace(/[^a-z0-9]+/g, "-");
    const events = await this.withoutIdleEvents(problem, counterexample[0]);
    const path = writeSuite(this.options.folder, id, events);
    say(`Wrote ${path}`);
    return (await this.tryFor(problem, path)) ?? problem;
  }
}

/** Runs generated conversations, and writes the smallest one that shows each distinct failure as a suite. */
export async function explore(
  request: RunRequest,
  options: ExploreOptions,
  hooks: ExploreHooks,
): Promise<Exploration> {
  const scratch = mkdtempSync(join(tmpdir(), "dhelix-e2e-explore-"));
  try {
    return await new Explorer(request, options, hooks, scratch).explore();
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
