/** What an audit runs: its drills, and the first sessions of its laws. */
import { availableParallelism } from "node:os";
import { CASES_OF_DRILL, QUICK_DRILLS } from "@dhelix-e2e/audit";
import type { Search } from "@dhelix-e2e/audit/search";
import { InputError } from "@dhelix-e2e/base";
import type { Suite } from "@dhelix-e2e/core";
import { type PlannedRun, type RunRequest, selectSuites } from "@dhelix-e2e/core/run";
import type { Problem } from "@dhelix-e2e/reports";
import { planRequest, pluginsFor } from "./plan.ts";

const MAX_CONCURRENCY = 8;
const SEEDS = 1_000_000;
/** The default audit is always the same. */
const USUAL_SEED = 1;

export interface SearchOptions {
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

/** It gives a `seed` unless that is the usual one. Throws InputError. */
export async function planAudit(
  given: RunRequest,
  { law, quick, deep, explore, seed }: SearchOptions,
  hooks: Parameters<typeof planRequest>[1],
  isListed?: (problem: Problem) => boolean,
): Promise<{ run: PlannedRun; search?: Search; seed?: number }> {
  // Sessions spend much of their time waiting, for a retry or for a command's time limit.
  const concurrency = given.concurrency ?? Math.min(availableParallelism() + 2, MAX_CONCURRENCY);
  const request: RunRequest = { ...given, mode: "scripted", concurrency };
  const isDrillsOnly = selectsDrills(request) && law === undefined;
  if (isDrillsOnly) return { run: await planRequest(request, hooks) };

  const { Search, selectLaws, standIn } = await import("@dhelix-e2e/audit/search");
  const selection = selectLaws(law ?? ["all"]);
  const isUsual = law === undefined && explore === undefined;
  const named = selectsDrills(request) ? selectSuites(request, pluginsFor(request)) : [];
  const drills = isUsual ? usualDrills(request, quick) : named;
  const run = await planRequest(request, { ...hooks, suites: [standIn(), ...drills] });
  const drawn = deep || explore ? (seed ?? Math.floor(Math.random() * SEEDS)) : undefined;
  const depth = deep ? "deep" : quick ? "quick" : "default";
  const extent = { depth, seed: drawn ?? USUAL_SEED } as const;
  if (isUsual) run.manifest.search = extent;
  const search = new Search(run, { ...selection, ...extent, explore }, isListed);
  if (run.manifest.sessions.length === 0) {
    throw new InputError(
      "None of the selected cases applies to the agent.",
      "Slow cases need --deep, and a law may need `features` or `userCan` in the agent's file: see docs/features.md.",
    );
  }
  return { run, search, seed: drawn };
}
