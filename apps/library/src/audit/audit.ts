import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type Audit,
  auditRecordings,
  type Baseline,
  isListed,
  lostDrills,
  matchBaseline,
  readBaseline,
  renderAuditAnnotations,
  renderAuditPage,
  runAgain,
  updatedBaseline,
  writeBaseline,
} from "@dhelix-e2e/audit";
import { InputError, stateHome, unique, writeAtomically } from "@dhelix-e2e/base";
import type { FrozenRun, RunState, SessionPlan, SessionSummary } from "@dhelix-e2e/core";
import {
  type PlannedRun,
  type RunHooks,
  type RunRequest,
  RunStore,
  requireOutputFolder,
  resolveRunId,
} from "@dhelix-e2e/core/run";
import {
  bugsOf,
  buildReport,
  clip,
  counted,
  isAlone,
  isError,
  newProblems,
  type Problem,
  problemsIn,
  readSentRequests,
  type SessionReport,
  STOPPED,
  sessionReport,
  showsNoFault,
  titleOf,
  writeAuditReports,
  writeReports,
} from "@dhelix-e2e/reports";
import { executeRun } from "../runs/execute.ts";
import { isAmong, nameOf } from "../runs/narrow.ts";
import { type PlanHooks, pluginsFor } from "../runs/plan.ts";
import { planAudit, type SearchOptions, selectsDrills } from "../runs/plan-audit.ts";
import { type RememberHooks, rememberAudit } from "../runs/remember.ts";

const MAX_EXPLORED = 1000;
const FAILURES_FOLDER = "audit-failures";
const MAX_NEWS = 160;

export interface AuditOptions extends SearchOptions {
  baseline?: string;
  updateBaseline?: boolean;
  cassettes?: string;
  /** An id, a unique prefix or `last`. */
  run?: string;
}

interface AuditHooks extends RunHooks, RememberHooks, Omit<PlanHooks, "signal" | "warn"> {
  onPlanned(run: PlannedRun): Promise<void>;
  say(message: string): void;
  /** Hears of each new bug while the audit goes on. */
  onFound(name: string, message: string): void;
}

/** `isWhole` when it tried all that a baseline may list. It has a `run` when that has just been made. */
type Searched = Audit & { state: RunState; isWhole?: boolean; run?: FrozenRun };

function requireSoundLoop({ debug }: RunRequest, options: AuditOptions): void {
  const { failed, watch, updateBaseline, quick, deep, explore, run, cassettes } = options;
  const flag = (failed && "--failed") || (watch && "--watch") || (debug && "--debug");
  if (!flag) return;
  if (updateBaseline) {
    throw new InputError(
      `An audit with ${flag} cannot update a baseline, since it may see only a part of what fails.`,
      `Update it with an audit without ${flag}.`,
    );
  }
  if ((run ?? cassettes) !== undefined) {
    throw new InputError(
      `--run and --cassettes run nothing, so they take no ${flag}.`,
      "Leave it out.",
    );
  }
  if (failed && (quick || deep || explore)) {
    throw new InputError(
      "--failed tries the cases that failed, so it takes no depth and no new cases.",
      "Leave out --quick, --deep and --explore.",
    );
  }
}

/** Throws InputError. */
export function requireSoundOptions(request: RunRequest, options: AuditOptions): void {
  requireSoundLoop(request, options);
  const { baseline, updateBaseline, law, quick, deep, explore, seed, cassettes, run } = options;
  const searches = (law ?? quick ?? deep ?? explore) !== undefined;
  const selectsAgents = (request.agents ?? request.harnesses ?? request.agentPath) !== undefined;
  if (updateBaseline && baseline === undefined) {
    throw new InputError("--update-baseline needs a file to write.", "Add --baseline FILE.");
  }
  if (seed !== undefined && explore === undefined && !deep) {
    throw new InputError("--seed is for new cases.", "Add --explore N, or --deep.");
  }
  if (quick && (deep || explore)) {
    throw new InputError("--quick tries no new cases.", "Leave it out, or give it alone.");
  }
  if ((quick || deep) && selectsDrills(request) && law === undefined) {
    throw new InputError(
      "A drill has no depths.",
      "Leave out --quick or --deep, or name a law with --law.",
    );
  }
  if (run !== undefined && (selectsDrills(request) || selectsAgents || searches || cassettes)) {
    throw new InputError(
      "--run runs nothing, so it takes no agent, drill, law or depth.",
      "Give it alone, or with a baseline.",
    );
  }
  if (cassettes !== undefined && (selectsDrills(request) || selectsAgents || searches)) {
    throw new InputError(
      "--cassettes runs nothing, so it takes no agent, drill, law or depth.",
      "Give it the folder or file that holds the recordings that you mean.",
    );
  }
  if (explore === undefined) return;
  if (selectsDrills(request)) {
    throw new InputError(
      "--explore runs new cases, so it takes no drill.",
      "Run the two audits one after the other.",
    );
  }
  if (explore > MAX_EXPLORED) {
    throw new InputError(
      `--explore runs at most ${MAX_EXPLORED} sessions.`,
      "Run it several times, with different seeds.",
    );
  }
}

function auditOf(subject: Audit["subject"], state: RunState): Searched {
  const report = buildReport(state);
  return { subject, state, report, problems: problemsIn(report.sessions) };
}

function auditOfRun(state: RunState): Searched {
  const { id, search } = state.manifest;
  const store = new RunStore(stateHome());
  return {
    ...auditOf("drill", state),
    seed: search?.depth === "deep" ? search.seed : undefined,
    isWhole: search !== undefined && search.depth !== "quick",
    requestsOf: (sessionId) => readSentRequests(store.summary(id, sessionId)),
  };
}

async function endedAudit(reference: string): Promise<RunState> {
  const store = new RunStore(stateHome());
  const state = store.state(await resolveRunId(reference, store));
  const { id, sessions } = state.manifest;
  if (!sessions.every(({ drill }) => drill)) {
    throw new InputError(`Run ${id} is no audit.`, `See it with \`dhelix-e2e report ${id}\`.`);
  }
  if (!state.summaries.every(({ end }) => end)) {
    throw new InputError(`Run ${id} has not ended.`, `Wait for it with \`dhelix-e2e tail ${id}\`.`);
  }
  return state;
}

/** Of a stored run or of recordings, with no agent. */
async function auditStored(
  request: RunRequest,
  { run, cassettes = "" }: AuditOptions,
): Promise<Searched> {
  const { out } = request;
  if (out !== undefined) requireOutputFolder("--out", out);
  const state =
    run === undefined ? auditRecordings(cassettes, pluginsFor(request)) : await endedAudit(run);
  if (out !== undefined) await writeReports(state, out, pluginsFor(request));
  return run === undefined ? auditOf("recording", state) : auditOfRun(state);
}

/** Says each new bug as soon as a session shows it by itself. */
function announcer(
  isKnown: (problem: Problem) => boolean,
  onFound: AuditHooks["onFound"],
): (plan: SessionPlan, summary: SessionSummary) => void {
  const said = new Set<string>();
  return (plan, summary) => {
    const session = sessionReport(plan, summary);
    if (session.knownFailure) return;
    for (const [problem] of bugsOf(problemsIn([session]))) {
      const name = `${titleOf(problem)} (${session.agent})`;
      const isSure = problem.finding || isAlone(session);
      if (!isSure || !isError(problem) || isKnown(problem) || said.has(name)) continue;
      said.add(name);
      onFound(name, clip(problem.message.split("\n")[0] ?? "", MAX_NEWS));
    }
  };
}

/** A drill or a case that fails is run once more, unless `known` lists its errors. */
async function auditAgents(
  request: RunRequest,
  options: AuditOptions,
  known: Baseline | undefined,
  hooks: AuditHooks,
): Promise<Searched> {
  const isKnown = (problem: Problem): boolean => known !== undefined && isListed(known, problem);
  const { run, search, seed, earlier } = await planAudit(request, options, hooks, isKnown);
  await hooks.onPlanned(run);
  const store = new RunStore(stateHome());
  const announce = announcer(isKnown, hooks.onFound);
  const failedBefore = isAmong(earlier);
  const followUp = (plan: SessionPlan, summary: SessionSummary): SessionPlan[] => {
    if (request.debug) return [];
    announce(plan, summary);
    if (failedBefore(plan) && showsNoFault(sessionReport(plan, summary))) {
      hooks.say(`No longer fails: ${nameOf(plan)} (${plan.agent})`);
    }
    return search?.followUp(plan, summary) ?? [];
  };
  const onResult = async (state: RunState): Promise<void> => {
    const { problems } = auditOf("drill", state);
    const listed = known ? matchBaseline(known, [], problems).known : [];
    const errors = problems.filter((problem) => isError(problem) && !listed.includes(problem));
    const failed = unique(errors.map(({ session }) => session)).filter(
      ({ drill, knownFailure }) => drill && !drill.cases && !knownFailure,
    );
    // For a drill that failed before, this was the second run.
    const isSteady = (session: SessionReport): boolean =>
      state.manifest.sessions.some((plan) => plan.id === session.id && failedBefore(plan));
    if (failed.every(isSteady) || request.debug || hooks.signal.aborted) return;
    hooks.say(`Running ${counted(failed.length, "failed drill")} once more`);
    await runAgain(failed, run, state, hooks);
    store.saveManifest(state.manifest);
  };
  const state = await executeRun(run, { ...hooks, followUp, onResult });
  return { ...auditOfRun(state), run, seed, untried: search?.untried };
}

/** Copies the smallest suite of each new bug to where the user can keep it. */
async function keepFailures(audit: Audit, folder: string, { say }: AuditHooks): Promise<void> {
  for (const [{ session, bug, severity }] of bugsOf(newProblems(audit))) {
    if (severity !== "error" || !session.drill?.cases) continue;
    const { suitePath } = await import("@dhelix-e2e/audit/search");
    const kept = join(folder, FAILURES_FOLDER, `${session.agent}-${bug}`.replace(/\W+/g, "-"));
    cpSync(dirname(suitePath(audit.report.runId, session.suite)), kept, { recursive: true });
    say(`Wrote ${join(kept, "suite.yaml")}`);
  }
}

/** Runs an audit, and writes its baseline and its page where that is asked for. Throws InputError before it starts. */
export async function runAudit(
  request: RunRequest,
  options: AuditOptions,
  hooks: AuditHooks,
): Promise<Audit> {
  requireSoundOptions(request, options);
  const { baseline: path, updateBaseline = false, explore, cassettes } = options;
  const baseline = path === undefined ? undefined : readBaseline(path, updateBaseline);
  const known = updateBaseline ? undefined : baseline;
  const isStored = (options.run ?? cassettes) !== undefined;
  const audit = await (isStored
    ? auditStored(request, options)
    : auditAgents(request, options, known, hooks));
  if (baseline && path !== undefined) {
    const isUpdate = updateBaseline && !hooks.signal.aborted;
    if (!isUpdate) audit.problems.push(...lostDrills(baseline, audit.report.sessions));
    audit.baseline = applyBaseline(audit, path, baseline, isUpdate, hooks);
  }
  if (audit.run) rememberAudit(audit.run, audit.report.sessions, newProblems(audit), hooks);
  if (request.out !== undefined || explore || options.deep)
    await keepFailures(audit, request.out ?? ".", hooks);
  if (request.out !== undefined) {
    writeAtomically(join(request.out, "audit.md"), renderAuditPage(audit));
    writeAtomically(join(request.out, "annotations.txt"), renderAuditAnnotations(audit));
    await writeAuditReports(audit, audit.state, request.out);
  }
  return audit;
}

function applyBaseline(
  { report, problems, isWhole = false }: Searched,
  path: string,
  baseline: Baseline,
  isUpdate: boolean,
  { say, signal }: AuditHooks,
): Audit["baseline"] {
  const match = matchBaseline(baseline, report.sessions, problems, isWhole && !signal.aborted);
  if (!isUpdate) {
    if (baseline.known.some(({ problem, reason }) => problem === STOPPED && !reason)) {
      say(`${path} lists stops without their reasons. Add those with --update-baseline.`);
    }
    return { path, ...match };
  }
  const updated = updatedBaseline(baseline, match, problems, report.sessions);
  writeBaseline(path, updated);
  say(
    `Wrote ${path}. Known problems: ${updated.known.length + (updated.bugs?.length ?? 0)}. Removed as mended: ${match.mended.length}.`,
  );
  return { path, ...matchBaseline(updated, report.sessions, problems) };
}
