import { availableParallelism } from "node:os";
import { join } from "node:path";
import {
  type Audit,
  auditRecordings,
  type Baseline,
  isError,
  lostDrills,
  matchBaseline,
  type Problem,
  problemsOf,
  readBaseline,
  renderAuditAnnotations,
  renderAuditPage,
  runAgain,
  STOPPED,
  updatedBaseline,
  writeBaseline,
} from "@dhelix-e2e/audit";
import { InputError, stateHome, unique, writeAtomically } from "@dhelix-e2e/base";
import type { RunState } from "@dhelix-e2e/core";
import { type RunRequest, RunStore, requireOutputFolder } from "@dhelix-e2e/core/run";
import { buildReport, counted, writeReports } from "@dhelix-e2e/reports";
import { executeRun } from "../runs/execute.ts";
import { planRequest, pluginsFor } from "../runs/plan.ts";
import type { ExploreHooks } from "./explore.ts";

const MAX_CONVERSATIONS = 1000;
const MAX_CONCURRENCY = 8;
const SEEDS = 1_000_000;
const FAILURES_FOLDER = "audit-failures";

export interface AuditOptions {
  baseline?: string;
  updateBaseline?: boolean;
  explore?: number;
  seed?: number;
  cassettes?: string;
}

function requireSoundOptions(request: RunRequest, options: AuditOptions): void {
  const { baseline, updateBaseline, explore, seed, cassettes } = options;
  const selectsDrills = request.drills !== undefined || request.suites !== undefined;
  const selectsAgents = (request.agents ?? request.harnesses ?? request.agentPath) !== undefined;
  if (updateBaseline && baseline === undefined) {
    throw new InputError("--update-baseline needs a file to write.", "Add --baseline FILE.");
  }
  if (seed !== undefined && explore === undefined) {
    throw new InputError("--seed is for generated conversations.", "Add --explore N.");
  }
  if (cassettes !== undefined && (selectsDrills || selectsAgents || explore !== undefined)) {
    throw new InputError(
      "--cassettes runs nothing, so it takes no agent, drill or --explore.",
      "Give it the folder or file that holds the recordings that you mean.",
    );
  }
  if (explore === undefined) return;
  if (selectsDrills || updateBaseline) {
    throw new InputError(
      "--explore runs generated conversations, so it takes no drill and updates no baseline.",
      "Run the two audits one after the other.",
    );
  }
  if (explore > MAX_CONVERSATIONS) {
    throw new InputError(
      `--explore runs at most ${MAX_CONVERSATIONS} conversations.`,
      "Run it several times, with different seeds.",
    );
  }
}

function auditOf(subject: Audit["subject"], state: RunState): Audit {
  const report = buildReport(state);
  return { subject, report, problems: report.sessions.flatMap(problemsOf) };
}

async function auditCassettes(folder: string, request: RunRequest): Promise<Audit> {
  const { out } = request;
  const plugins = pluginsFor(request);
  if (out !== undefined) requireOutputFolder("--out", out);
  const state = auditRecordings(folder, plugins);
  if (out !== undefined) await writeReports(state, out, plugins);
  return auditOf("recording", state);
}

/** A drill that fails is run once more, unless `known` lists all its errors. */
async function auditDrills(
  request: RunRequest,
  known: Baseline | undefined,
  hooks: ExploreHooks,
): Promise<Audit> {
  const drills = request.drills ?? (request.suites ? undefined : ["all"]);
  const planned = await planRequest({ ...request, drills }, hooks);
  hooks.onPlanned(planned);
  const onResult = async (state: RunState): Promise<void> => {
    const { problems } = auditOf("drill", state);
    const listed = known ? matchBaseline(known, [], problems).known : [];
    const errors = problems.filter((problem) => isError(problem) && !listed.includes(problem));
    const failed = unique(errors.map(({ session }) => session)).filter(({ drill }) => drill);
    if (failed.length === 0 || hooks.signal.aborted) return;
    hooks.say(`Running ${counted(failed.length, "failed drill")} once more`);
    await runAgain(failed, planned, state, hooks);
    new RunStore(stateHome()).saveManifest(state.manifest);
  };
  return auditOf("drill", await executeRun(planned, { ...hooks, onResult }));
}

/** No baseline names a generated conversation, so a rule is known if it is listed for the agent in any drill. */
async function auditConversations(
  request: RunRequest,
  { explore: count = 1, seed = Math.floor(Math.random() * SEEDS), baseline: path }: AuditOptions,
  baseline: Baseline | undefined,
  hooks: ExploreHooks,
): Promise<Audit> {
  const isKnown = ({ session, finding }: Problem): boolean =>
    baseline?.known.some(
      ({ agent, problem }) => agent === session.agent && problem === finding?.rule,
    ) ?? false;
  const folder = join(request.out ?? ".", FAILURES_FOLDER);
  const { explore } = await import("./explore.ts");
  const { state, problems } = await explore(request, { count, seed, folder, isKnown }, hooks);
  const known = problems.filter(isError).filter(isKnown);
  const match = path === undefined ? undefined : { path, known, mended: [] };
  return { subject: "conversation", report: buildReport(state), problems, seed, baseline: match };
}

/** Runs an audit, and writes its baseline and its page where that is asked for. Throws InputError before it starts. */
export async function runAudit(
  given: RunRequest,
  options: AuditOptions,
  hooks: ExploreHooks,
): Promise<Audit> {
  requireSoundOptions(given, options);
  const { baseline: path, updateBaseline = false, explore, cassettes } = options;
  const baseline = path === undefined ? undefined : readBaseline(path, updateBaseline);
  // Drills spend much of their time waiting, for a retry or for a command's time limit.
  const concurrency = given.concurrency ?? Math.min(availableParallelism() + 2, MAX_CONCURRENCY);
  const request: RunRequest = { ...given, mode: "scripted", concurrency };

  let audit: Audit;
  if (explore !== undefined) audit = await auditConversations(request, options, baseline, hooks);
  else if (cassettes !== undefined) audit = await auditCassettes(cassettes, request);
  else audit = await auditDrills(request, updateBaseline ? undefined : baseline, hooks);
  if (explore === undefined && baseline && path !== undefined) {
    const isUpdate = updateBaseline && !hooks.signal.aborted;
    if (!isUpdate) audit.problems.push(...lostDrills(baseline, audit.report.sessions));
    audit.baseline = applyBaseline(audit, path, baseline, isUpdate, hooks);
  }
  if (request.out !== undefined) {
    writeAtomically(join(request.out, "audit.md"), renderAuditPage(audit));
    writeAtomically(join(request.out, "annotations.txt"), renderAuditAnnotations(audit));
  }
  return audit;
}

function applyBaseline(
  { report, problems }: Audit,
  path: string,
  baseline: Baseline,
  isUpdate: boolean,
  { say }: ExploreHooks,
): Audit["baseline"] {
  const match = matchBaseline(baseline, report.sessions, problems);
  if (!isUpdate) {
    if (baseline.known.some(({ problem, reason }) => problem === STOPPED && !reason)) {
      say(`${path} lists stops without their reasons. Add those with --update-baseline.`);
    }
    return { path, ...match };
  }
  const updated = updatedBaseline(baseline, match, problems, report.sessions);
  writeBaseline(path, updated);
  say(
    `Wrote ${path}. Known problems: ${updated.known.length}. Removed as mended: ${match.mended.length}.`,
  );
  return { path, ...matchBaseline(updated, report.sessions, problems) };
}
