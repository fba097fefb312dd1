/** What an audit runs: its drills, and the first sessions of its laws. */
import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { CASES_OF_DRILL, QUICK_DRILLS } from "@dhelix-e2e/audit";
import type { EarlierBug, Scope, Search } from "@dhelix-e2e/audit/search";
import { groupBy, InputError, orNothing } from "@dhelix-e2e/base";
import type { Suite } from "@dhelix-e2e/core";
import { type PlannedRun, type RunRequest, selectSuites } from "@dhelix-e2e/core/run";
import type { Problem } from "@dhelix-e2e/reports";
import type { Failure } from "./failures.ts";
import {
  askedBy,
  failuresOf,
  isAmong,
  keepOnly,
  type LoopOptions,
  narrowToDebug,
  picksOf,
  putFirst,
  recall,
} from "./narrow.ts";
import { type PlanHooks, planRequest, pluginsFor } from "./plan.ts";

const MAX_CONCURRENCY = 8;
const SEEDS = 1_000_000;
/** The default audit is always the same. */
const USUAL_SEED = 1;

export interface SearchOptions extends LoopOptions {
  law?: string[];
  quick?: boolean;
  deep?: boolean;
  explore?: number;
  seed?: number;
}

export const selectsDrills = ({ drills, suites }: RunRequest): boolean =>
  (drills ?? suites) !== undefined;

/** Those that wait come first, so that others work meanwhile. */
function usualDrills(request: RunRequest, isQuick = false): Suite[] {
  const all = selectSuites({ drills: isQuick ? QUICK_DRILLS : ["all"] }, pluginsFor(request));
  const isLong = ({ id }: Suite): boolean => /^(compaction|command-(leaves|reads))/.test(id);
  return all
    .filter(({ id }) => !Object.hasOwn(CASES_OF_DRILL, id))
    .sort((a, b) => Number(isLong(b)) - Number(isLong(a)));
}

export interface PlannedAudit {
  run: PlannedRun;
  search?: Search;
  /** Unless it is the usual one. */
  seed?: number;
  /** What failed before, and is tried first. */
  earlier: Failure[];
}

type SearchModule = typeof import("@dhelix-e2e/audit/search");

/** The bugs that have a case among those selected. A case that this release no longer has is left out. */
function earlierBugs(
  failures: readonly Failure[],
  { subjects, cases }: Pick<Scope, "subjects" | "cases">,
  { selectLaws }: SearchModule,
): EarlierBug[] {
  const isSelected = (one: EarlierBug["smallest"]): boolean =>
    subjects.includes(one.subject) || cases.some((named) => isDeepStrictEqual(named, one));
  const ofLaws = failures.filter(({ bug }) => bug !== undefined);
  return groupBy(ofLaws, ({ agent, bug }) => [agent, bug]).flatMap((same) => {
    const [smallest, ...others] = same
      .flatMap(({ name }) => orNothing(() => selectLaws([name]).cases) ?? [])
      .filter(isSelected)
      .sort((a, b) => a.traits.length - b.traits.length);
    return smallest ? [{ agent: same[0].agent, smallest, others }] : [];
  });
}

/** Only the drills that failed and the cases of the bugs, among those that the flags select. */
async function planFailed(
  request: RunRequest,
  failures: Failure[],
  { law }: SearchOptions,
  hooks: PlanHooks,
  isListed?: (problem: Problem) => boolean,
): Promise<PlannedAudit> {
  const module = await import("@dhelix-e2e/audit/search");
  const namesDrills = selectsDrills(request);
  const picks = namesDrills ? request : picksOf(law ? [] : failures);
  const hasDrills = namesDrills || picks.suites?.length;
  const drills = hasDrills ? selectSuites(picks, pluginsFor(request)) : [];
  const selection = module.selectLaws(law ?? (namesDrills ? [] : ["all"]));
  const run = await planRequest(request, { ...hooks, suites: [module.standIn(), ...drills] });
  const earlier = earlierBugs(failures, selection, module);
  const scope = { subjects: [], cases: [], depth: "default", seed: USUAL_SEED, earlier } as const;
  const search = new module.Search(run, { ...scope, isBare: request.debug }, isListed);
  const hasFailed = isAmong(failures);
  keepOnly(run, (plan) => plan.drill?.cases !== undefined || hasFailed(plan), namesDrills || !!law);
  return { run, search, earlier: failures };
}

async function planSelected(
  request: RunRequest,
  { law, quick, deep, explore, seed, watch }: SearchOptions,
  hooks: PlanHooks,
  isListed?: (problem: Problem) => boolean,
): Promise<PlannedAudit> {
  const earlierOf = ({ inputs }: PlannedRun): Failure[] =>
    (watch && !request.debug && failuresOf("audit", Object.values(inputs.agents))) || [];
  if (selectsDrills(request) && law === undefined) {
    const run = await planRequest(request, hooks);
    return { run, earlier: earlierOf(run) };
  }

  const module = await import("@dhelix-e2e/audit/search");
  const selection = module.selectLaws(law ?? ["all"]);
  const isUsual = law === undefined && explore === undefined;
  const named = selectsDrills(request) ? selectSuites(request, pluginsFor(request)) : [];
  const drills = isUsual ? usualDrills(request, quick) : named;
  const run = await planRequest(request, { ...hooks, suites: [module.standIn(), ...drills] });
  const drawn = deep || explore ? (seed ?? Math.floor(Math.random() * SEEDS)) : undefined;
  const depth = deep ? "deep" : quick ? "quick" : "default";
  const extent = { depth, seed: drawn ?? USUAL_SEED } as const;
  if (isUsual) run.manifest.search = extent;
  const failures = earlierOf(run);
  // The selection has the other cases of each bug, and those that are named come first anyway.
  const bugs = earlierBugs(failures, { ...selection, cases: [] }, module);
  const earlier = bugs.map((bug) => ({ ...bug, others: [] }));
  const scope = { ...selection, ...extent, explore, earlier, isBare: request.debug };
  const search = new module.Search(run, scope, isListed);
  if (run.manifest.sessions.length === 0) {
    throw new InputError(
      "None of the selected cases applies to the agent.",
      "Slow cases need --deep, and a law may need `features` or `userCan` in the agent's file: see docs/agents.md.",
    );
  }
  return { run, search, seed: drawn, earlier: failures };
}

/** Throws InputError, or NothingFailed. */
export async function planAudit(
  flags: RunRequest,
  options: SearchOptions,
  hooks: PlanHooks,
  isListed?: (problem: Problem) => boolean,
): Promise<PlannedAudit> {
  const recalled = options.failed ? await recall("audit", flags, hooks) : undefined;
  const given = recalled?.request ?? flags;
  // Sessions spend much of their time waiting, for a retry or for a command's time limit.
  const concurrency = given.concurrency ?? Math.min(availableParallelism() + 2, MAX_CONCURRENCY);
  const request: RunRequest = { ...given, mode: "scripted", concurrency };
  const planned = await (recalled
    ? planFailed(
        request,
        recalled.failures,
        options,
        { ...hooks, catalog: recalled.catalog },
        isListed,
      )
    : planSelected(request, options, hooks, isListed));
  planned.run.manifest.asked = askedBy("audit", given);
  putFirst(planned.run, isAmong(planned.earlier));
  narrowToDebug(planned.run, options);
  return planned;
}
