import { groupBy, knownSum, sha256, unique } from "@dhelix-e2e/base";
import {
  allChecks,
  allFindings,
  comparesVersions,
  costOf,
  EXIT,
  type ExchangeRecord,
  emptySummary,
  exitCodeOf,
  qualityMetrics,
  type RunManifest,
  type RunState,
  readsOf,
  runVerdict,
  SCRIPTED_MODEL,
  type SessionPlan,
  type SessionSummary,
  type TurnRecord,
} from "@dhelix-e2e/core";
import type { Usage } from "@dhelix-e2e/fixtures";
import { bugReports } from "../bugs/bugs.ts";
import { headlineOfRun } from "../compare/run-wording.ts";
import {
  compareVersions,
  type Lineup,
  verdictOfVersions,
  worstAnswer,
} from "../compare/versions.ts";
import { REPORT_FORMAT_VERSION } from "../model/constants.ts";
import { rewardReports } from "../model/rewards.ts";
import type { Report, SessionReport, UsageReport } from "../model/schema.ts";
import { meanScore, repeatsOf, setupOf } from "../model/sessions.ts";
import { groupStatistics } from "../statistics/groups.ts";

export interface ReportedSession {
  plan: SessionPlan;
  summary: SessionSummary;
  session: SessionReport;
}

function elapsed(from: string | undefined, to: string | undefined): number | null {
  return from === undefined || to === undefined
    ? null
    : Math.max(0, Date.parse(to) - Date.parse(from));
}

/** When a session ended, or else when it was last heard of. */
function latestTime({ start, end, turns }: SessionSummary): string | undefined {
  const turn = turns.at(-1);
  return end?.ts ?? turn?.endedAt ?? turn?.exchanges.at(-1)?.ts ?? turn?.startedAt ?? start?.ts;
}

/** A refused request and an injected fault state no usage, and have none. */
const isAnswered = ({ status, origin }: ExchangeRecord): boolean =>
  status >= 200 && status < 400 && origin !== "fault";

/** A live session's replies were all paid for, also those that a resume replayed. */
export function exchangeCost(plan: SessionPlan, exchange: ExchangeRecord): number | null {
  const isPaid =
    isAnswered(exchange) &&
    (plan.mode === "live" || exchange.origin === "live" || exchange.origin === "journal");
  return isPaid ? (costOf(exchange.usage, plan.price) ?? null) : 0;
}

function turnUsage(plan: SessionPlan, turn: TurnRecord): UsageReport {
  const { status, exchanges, startedAt, endedAt } = turn;
  // No model wrote a script, so what it does not state is none.
  const answered = exchanges.filter(
    (one) =>
      isAnswered(one) && (one.usage || one.origin === "live" || plan.model !== SCRIPTED_MODEL),
  );
  // An agent that bypasses the gateway spends what we cannot see. A running turn may yet get its first reply.
  const isUnseen = plan.mode === "live" && exchanges.length === 0 && status !== "running";
  const tokens = (field: keyof Usage): number | null =>
    isUnseen ? null : knownSum(answered.map(({ usage }) => usage?.[field] ?? null));
  return {
    inputTokens: tokens("inputTokens"),
    outputTokens: tokens("outputTokens"),
    cachedTokens: tokens("cachedTokens"),
    costUsd: isUnseen ? null : knownSum(exchanges.map((exchange) => exchangeCost(plan, exchange))),
    durationMs: elapsed(startedAt, endedAt),
  };
}

function totalUsage(parts: readonly UsageReport[], durationMs: number | null): UsageReport {
  const total = (field: keyof UsageReport): number | null =>
    knownSum(parts.map((part) => part[field]));
  return {
    inputTokens: total("inputTokens"),
    outputTokens: total("outputTokens"),
    cachedTokens: total("cachedTokens"),
    costUsd: total("costUsd"),
    durationMs,
  };
}

function agentCostOf({ turns }: SessionSummary): SessionReport["agentCost"] {
  const cost = turns.findLast(({ agentCost }) => agentCost)?.agentCost;
  if (!cost) return undefined;
  const { followedSize, repeatedSize } = cost;
  return { ...cost, cacheableShare: followedSize > 0 ? repeatedSize / followedSize : null };
}

export function sessionReport(plan: SessionPlan, summary: SessionSummary): SessionReport {
  const { id, suite, kind, agent, agentVersion, model, mode, repeat, reproduce } = plan;
  const totalTurns = Math.max(plan.totalTurns, summary.turns.length);
  const { start, end, drift, checks, wentLive } = summary;
  const verdict = end?.verdict ?? "unfinished";
  const verdicts = allChecks(summary).map((check) => [check.type, check.verdict]);
  const turns = summary.turns.map((turn) => ({
    name: turn.name,
    status: turn.status,
    exchanges: turn.exchanges.filter(({ purpose }) => purpose !== "upkeep").length,
    instructionReads: readsOf(turn, start?.instructionFile ?? "").length,
    usage: turnUsage(plan, turn),
    checks: turn.checks,
  }));
  const usage = totalUsage(
    turns.map((turn) => turn.usage),
    elapsed(start?.ts, latestTime(summary)),
  );
  const { costUsd: judgeCost = 0 } = summary.judgement ?? {};
  return {
    id,
    suite,
    kind,
    agent,
    agentVersion,
    image: plan.image ?? summary.image,
    model,
    mode,
    repeat,
    verdict,
    source: wentLive || end?.journalDiverged ? "mixed" : mode,
    cause: end?.cause ?? null,
    message: end?.message ?? "No result yet.",
    notApplicable: end?.notApplicable,
    knownFailure: end?.knownFailure,
    stoppedBy: end?.stoppedBy,
    reward: end?.reward,
    leftOut: end?.leftOut,
    stepChats: plan.stepChats,
    digest: sha256(JSON.stringify([verdict, verdicts, end?.workDigest])),
    suiteDigest: plan.suiteDigest ?? null,
    dir: start?.dir ?? null,
    host: start?.host ?? null,
    worker: start?.worker ?? null,
    sandbox: start?.sandbox ?? null,
    replies: start?.supply ?? null,
    upstreamType: plan.upstreamType ?? null,
    wentLive: wentLive ?? null,
    resumed: start?.resumed ?? false,
    journalDiverged: end?.journalDiverged ?? false,
    reproduce,
    rerecord: plan.rerecord ?? null,
    warnings: unique(
      summary.notices.filter(({ level }) => level === "warning").map(({ message }) => message),
    ),
    divergence: end?.divergence ?? null,
    drift,
    findings: allFindings(summary),
    agentCost: agentCostOf(summary),
    drill: plan.drill,
    instructionFile: start?.instructionFile ?? null,
    totalTurns,
    usage: { ...usage, costUsd: knownSum([usage.costUsd, judgeCost]) },
    priceList: plan.price?.listedIn ?? plan.judge?.price?.listedIn,
    judgement: summary.judgement ?? null,
    turns,
    checks,
  };
}

export function reportedSessions({ manifest, summaries }: RunState): ReportedSession[] {
  return manifest.sessions.map((plan, at) => {
    const summary = summaries[at] ?? emptySummary();
    return { plan, summary, session: sessionReport(plan, summary) };
  });
}

function qualityOf(reported: readonly ReportedSession[]): Report["quality"] {
  const scenarios = reported.filter(({ plan }) => plan.kind === "scenario");
  return groupBy(scenarios, ({ session }) => setupOf(session)).map((group) => ({
    ...setupOf(group[0].session),
    metrics: qualityMetrics(group.map(({ summary }) => summary)),
  }));
}

export const lineupOf = ({ versions = [], settings }: RunManifest): Lineup => ({
  agents: versions.map(({ agent }) => agent),
  untilDecided: settings.untilDecided ?? false,
});

export function buildReport(state: RunState): Report {
  const { manifest } = state;
  const report = reportOfSessions(state);
  if (!comparesVersions(manifest)) return report;
  const lineup = lineupOf(manifest);
  const all = compareVersions(report, lineup);
  const { untilDecided } = lineup;
  const comparison = { ...worstAnswer(all), untilDecided, skipped: manifest.skipped ?? 0 };
  return { ...report, verdict: verdictOfVersions(report, all), comparison };
}

/** The verdict and exit code of any run. Those of a run of several versions are its comparison's, as for `compare`. */
export function outcomeOfRun(state: RunState): {
  verdict: Report["verdict"];
  headline: string;
  exitCode: number;
} {
  if (!comparesVersions(state.manifest)) {
    const verdict = runVerdict(state);
    return { verdict, headline: verdict, exitCode: exitCodeOf(state) };
  }
  const report = buildReport(state);
  const { verdict, comparison } = report;
  const outcome = { verdict, headline: headlineOfRun(report) };
  if (verdict !== "passed" && verdict !== "unverified")
    return { ...outcome, exitCode: EXIT.failed };
  const isBlind = comparison?.answer === "not comparable";
  return { ...outcome, exitCode: isBlind ? EXIT.unusable : EXIT.passed };
}

function reportOfSessions(state: RunState): Report {
  const { id: runId, label, createdAt, missingAgents } = state.manifest;
  const reported = reportedSessions(state);
  const sessions = reported.map(({ session }) => session);
  const live = sessions.filter(({ source }) => source === "live");
  const drills = sessions.filter(({ drill }) => drill);
  const times = state.summaries
    .flatMap((summary) => [summary.start?.ts ?? [], latestTime(summary) ?? []].flat())
    .sort();
  const rewards = rewardReports(sessions);
  const spent = sessions.map(({ usage }) => usage);
  return {
    formatVersion: REPORT_FORMAT_VERSION,
    runId,
    label,
    createdAt,
    regradedFrom: state.manifest.regradedFrom ?? null,
    verdict: runVerdict(state),
    digest: sha256(sessions.map((session) => session.digest).join()),
    versions: state.manifest.versions?.map(({ agent, ref, commit }) => ({ agent, ref, commit })),
    missingAgents,
    usage: totalUsage(spent, elapsed(times[0], times.at(-1))),
    score: meanScore(live.length > 0 ? live : sessions),
    statistics: repeatsOf(sessions).map(groupStatistics),
    quality: qualityOf(reported),
    rewards: rewards.length > 0 ? rewards : undefined,
    bugs: drills.length > 0 ? bugReports(drills) : undefined,
    sessions,
  };
}
