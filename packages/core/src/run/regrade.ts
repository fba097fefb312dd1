import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError, mapValues } from "@dhelix-e2e/base";
import { copyTree } from "@dhelix-e2e/sandbox/workspace";
import { type FrozenRun, type RunInputs, type RunState, sessionSpec } from "../domain/manifest.ts";
import { MemoryLedger } from "../domain/spend.ts";
import { checksOf, type Suite, withOptIns } from "../domain/suite.ts";
import type { SessionSummary } from "../domain/summary.ts";
import { refreshed } from "../plugins/freeze.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { EVENTS_FILE } from "../session/evidence/event-file.ts";
import { regradeSession } from "../session/regrade.ts";
import { findSuites, isSuitePath } from "../suite/catalog.ts";
import { newRunId } from "./planning/plan.ts";
import { guardSessions } from "./planning/readiness.ts";
import { addMissedRating, type Judge, type JudgeRequest, judgeFor } from "./rejudge.ts";
import type { RunStore } from "./store/store.ts";

export interface RegradeRequest {
  /** Suites to take the checks from, matched by id. Others are read again from where the run found them. */
  suites: readonly string[];
  all: boolean;
  /** The built-in ones. */
  plugins: Plugins;
  out?: string;
  /** Also gets the ratings that are missing. */
  judge?: JudgeRequest;
  signal: AbortSignal;
}

function reloaded(graded: Suite, plugins: Plugins): Suite {
  // Its prompts and checks were filled in from flags or by a program, so no file holds them.
  if (graded.flags || graded.isInCode || graded.kind === "harbor") return graded;
  const location = isSuitePath(graded.selector) ? (graded.sources[0] ?? "") : graded.selector;
  if (isSuitePath(location) && !existsSync(location)) {
    throw new InputError(
      `${location}, the suite of this run, is gone.`,
      "Name its new place with --suite.",
    );
  }
  return findSuites(location, plugins.with(graded.plugins?.map(refreshed)))[0] ?? graded;
}

/** The graded suite with today's checks. Evidence answers only the prompts that produced it. */
function withChecksOf(current: Suite, graded: Suite): Suite {
  const longest = current.turns.length > graded.turns.length ? current.turns : graded.turns;
  const changed = longest.findIndex(
    (_, at) => current.turns[at]?.prompt !== graded.turns[at]?.prompt,
  );
  if (changed >= 0) {
    const fix =
      "Only checks can be applied to stored evidence. Restore the prompt, or run the suite again.";
    throw new InputError(
      `The prompt of turn ${changed} of ${graded.id} has changed since the run.`,
      fix,
    );
  }
  const mutation = checksOf(graded).some(({ optIn }) => optIn);
  const { id, selector, startingFiles, script } = graded;
  return { ...withOptIns(current, { mutation }), id, selector, startingFiles, script };
}

function currentSuites(
  graded: Readonly<Record<string, Suite>>,
  selectors: readonly string[],
  plugins: Plugins,
): Record<string, Suite> {
  const given = selectors.flatMap((selector) => findSuites(selector, plugins));
  const task = given.find(({ kind }) => kind === "harbor");
  if (task) {
    throw new InputError(
      `${task.id} cannot be graded again, since its verifier needs the session's container.`,
      "Replay its cassette, which costs nothing.",
    );
  }
  const unknownSuite = given.find(({ id }) => !Object.hasOwn(graded, id));
  if (unknownSuite) {
    throw new InputError(
      `The run has no suite "${unknownSuite.id}".`,
      `It has: ${Object.keys(graded).join(", ")}.`,
    );
  }
  return mapValues(graded, (suite) => {
    const current = given.find(({ id }) => id === suite.id) ?? reloaded(suite, plugins);
    return withChecksOf(current, suite);
  });
}

/** Findings are made while a session runs. A rule that never saw it has found nothing, and would pass. */
function requireNoNewRule(before: RunInputs, now: RunInputs, builtIn: Plugins): void {
  for (const id of Object.keys(now.suites)) {
    const rulesIn = ({ plugins, suites }: RunInputs): string[] =>
      builtIn.with(plugins).with(suites[id]?.plugins).ruleIds;
    const applied = rulesIn(before);
    const added = rulesIn(now).find((rule) => !applied.includes(rule));
    if (added === undefined) continue;
    throw new InputError(
      `The rule "${added}" was not applied when ${id} ran, and regrading applies only checks.`,
      "Run the suite again. A replay of its cassette costs nothing.",
    );
  }
}

function evidenceFolders({ manifest, summaries }: RunState, store: RunStore): string[] {
  return manifest.sessions.map(({ id }, at) => {
    const { start, end } = summaries[at] ?? {};
    if (!end) {
      throw new InputError(`Session ${id} has no result yet.`, "Wait for the run, or resume it.");
    }
    const places = [start?.dir, store.sessionDir(manifest.id, id)];
    const dir = places.find((one) => one && existsSync(join(one, EVENTS_FILE)));
    if (dir === undefined) {
      throw new InputError(
        `The evidence of session ${id} is not on this machine.`,
        `Regrade on ${start?.host}.`,
      );
    }
    return dir;
  });
}

/** Applies today's checks to a copy of a run's evidence, as a new run. No agent runs, and no model but a judge. */
export async function regradeRun(
  state: RunState,
  store: RunStore,
  request: RegradeRequest,
): Promise<RunState> {
  const { id: regradedFrom, settings } = state.manifest;
  if (!store.has(regradedFrom)) {
    throw new InputError(
      `Run ${regradedFrom} is not stored on this machine.`,
      "Regrade it where it was started.",
    );
  }
  const folders = evidenceFolders(state, store);
  const inputs = store.inputs(regradedFrom);
  // Checks build and run what the agent wrote.
  await guardSessions(state.manifest.sessions, inputs, settings);
  const now = new Date();
  const head = { id: newRunId(now), createdAt: now.toISOString(), regradedFrom };
  const manifest = { ...structuredClone(state.manifest), ...head };
  manifest.settings.out = request.out;
  const judges = new Map<string, Judge>();
  for (const plan of manifest.sessions) {
    if (!request.judge) break;
    const judge = await judgeFor(request.judge, plan, { manifest: state.manifest, inputs });
    judges.set(plan.id, judge);
    plan.judge = judge.plan;
  }
  const plugins = inputs.plugins?.map(refreshed);
  const suites = currentSuites(inputs.suites, request.suites, request.plugins.with(plugins));
  for (const plan of manifest.sessions) {
    plan.mayFail = suites[plan.suite]?.knownFailure ? true : undefined;
  }
  const run: FrozenRun = { manifest, inputs: { ...inputs, suites, plugins } };
  requireNoNewRule(inputs, run.inputs, request.plugins);

  store.create(run);
  try {
    const summaries: SessionSummary[] = [];
    const ledger = new MemoryLedger();
    for (const [at, plan] of manifest.sessions.entries()) {
      const dir = store.sessionDir(manifest.id, plan.id);
      await copyTree(folders[at] ?? "", dir);
      const gradedSuite = sessionSpec({ manifest, inputs }, plan).suite;
      const session = { ...request, spec: sessionSpec(run, plan), gradedSuite, dir, ledger };
      const graded = await regradeSession(session);
      const judge = judges.get(plan.id);
      summaries.push(judge ? await addMissedRating(graded, judge, session) : graded);
    }
    return { manifest, summaries };
  } catch (error) {
    // Half of it would show old verdicts as new ones.
    await store.remove(manifest.id);
    throw error;
  }
}
