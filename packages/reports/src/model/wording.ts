// How figures and facts are put, in Markdown and HTML alike.

import { groupBy, sum, unique } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import { rewardReports } from "./rewards.ts";
import type {
  Estimate,
  GroupStatistics,
  RewardReport,
  SessionReport,
  Setup,
  Source,
} from "./schema.ts";
import { failuresOf, hasPassed } from "./sessions.ts";

export const UNKNOWN = "unknown";
export const NOTHING = "–";
export const FAILED_AS_KNOWN = "failed as known";
export const NOT_RATED = "not rated";

export const DRIFT_CAVEAT =
  "A replay with drift does not show how a model would answer the new prompt.";

const SOURCE_CAVEATS: Record<Source, string | undefined> = {
  live: undefined,
  scripted: "Scripted sessions test the agent and its tools. They are not a model's score.",
  replay:
    "Replayed sessions test the agent against recorded replies. They are not a model's score.",
  mixed: "Sessions that went from replay to live stay out of pass rates.",
};

export const whole = (value: number): string =>
  String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
export const counted = (count: number, noun: string): string =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** Never rounds to none or all. */
export function percent(share: number): string {
  const rounded = Math.round(share * 100);
  if (rounded === 100 && share < 1) return ">99%";
  return rounded === 0 && share > 0 ? "<1%" : `${rounded}%`;
}

/** Rounded down, so that a share just short of its target never reads as meeting it. */
export const finePercent = (part: number, total: number): string =>
  `${Math.floor((part * 1000) / total) / 10}%`;

export function formatRise(rise: number): string {
  const rounded = Number((rise * 100).toFixed(1));
  return `${rounded < 0 ? "−" : "+"}${Math.abs(rounded)}%`;
}

export const rangeOf = ({ low, high }: Estimate): string =>
  `${Math.round(low * 100)}–${Math.round(high * 100)}%`;
export const formatRate = (rate: Estimate): string => `${percent(rate.value)} (${rangeOf(rate)})`;
export const formatDate = (iso: string): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;
export const formatTime = (ms: number | null): string =>
  ms === null ? NOTHING : formatDuration(ms);
export const formatScore = (score: number | null): string =>
  score === null ? NOT_RATED : `${score.toFixed(1)}/5, model-judged`;

export function formatTokens(tokens: number | null): string {
  if (tokens === null) return UNKNOWN;
  if (tokens >= 999_500) return `${Number((tokens / 1e6).toPrecision(3))}M`;
  return tokens >= 10_000 ? `${Number((tokens / 1e3).toPrecision(3))}k` : whole(tokens);
}

export function formatCost(usd: number | null): string {
  if (usd === null) return UNKNOWN;
  if (usd === 0) return "$0";
  return usd >= 0.1
    ? `$${usd.toFixed(2)}`
    : `$${usd.toFixed(Math.min(8, 1 - Math.floor(Math.log10(usd)))).replace(/0$/, "")}`;
}

export function describeModel({ model, source }: Setup): string {
  if (source === "scripted") return "scripted";
  return {
    live: `${model}, live`,
    replay: `replay of ${model}`,
    mixed: `${model}, partly replayed`,
  }[source];
}

export const describeSetup = (setup: Setup): string => `${setup.agent}, ${describeModel(setup)}`;

export const groupName = (group: Setup & { suite: string }): string =>
  `${group.suite} (${describeSetup(group)})`;

export const countPassed = (checks: readonly { verdict: string }[]): string =>
  `${checks.filter(hasPassed).length}/${checks.length}`;

export function describeReplies({ replies, mode, model, wentLive }: SessionReport): string {
  if (wentLive) {
    return `replayed until turn ${wentLive.turn}, then the live model ${wentLive.model}`;
  }
  if (replies?.kind !== "cassette") {
    return { live: `the live model ${model}`, scripted: "a script", replay: "a cassette" }[mode];
  }
  const { forkedFrom, recordedAt, accepted } = replies.origin;
  const voice = (from: { replies: string; model: string }): string =>
    from.replies === "live" ? from.model : "a script";
  const earlier = forkedFrom ? `${voice(forkedFrom)} until turn ${forkedFrom.turn}, then ` : "";
  const later = accepted
    ? `, with wording accepted from ${accepted.agentVersion} that no model has answered`
    : "";
  return `a cassette of ${earlier}${voice(replies.origin)}, recorded ${recordedAt.slice(0, 10)}${later}`;
}

export const repliesOf = (sessions: readonly SessionReport[]): string[] =>
  unique(sessions.map(describeReplies));

/** Each Harbor task has an image of its own, which would make a list of hundreds. */
const describeAgent = ({ agent, agentVersion, image, kind }: SessionReport): string =>
  `${agent} ${agentVersion}${image && kind !== "harbor" ? ` in the image ${image.slice(0, 19)}` : ""}`;

export const agentsOf = (sessions: readonly SessionReport[]): string[] =>
  unique(sessions.map(describeAgent));

export function caveatsOf(setups: readonly Setup[]): string[] {
  return unique(setups.flatMap(({ source }) => SOURCE_CAVEATS[source] ?? []));
}

export const describeVerdict = ({ verdict, cause, knownFailure }: SessionReport): string => {
  if (knownFailure) return FAILED_AS_KNOWN;
  return cause ? `${verdict} (${cause})` : verdict;
};

export function describeEvidence({ dir, host, worker }: SessionReport): string {
  if (dir === null) return "none, as it never started";
  return worker === null
    ? dir
    : `${dir}, on the worker ${worker}${worker.includes(host ?? "") ? "" : ` (${host})`}`;
}

/** Such as "3 passed" and "1 failed", always in the same order. */
export function countVerdicts(sessions: readonly SessionReport[]): string[] {
  const ordered = [
    ...sessions.filter(hasPassed),
    ...failuresOf(sessions),
    ...sessions.filter(({ verdict }) => verdict === "unfinished"),
  ];
  const wordFor = ({ verdict, notApplicable, knownFailure }: SessionReport): string => {
    if (knownFailure) return FAILED_AS_KNOWN;
    return notApplicable === undefined ? verdict : "not applicable";
  };
  return groupBy(ordered, wordFor).map((same) => `${whole(same.length)} ${wordFor(same[0])}`);
}

export const formatReward = (reward: number | null | undefined): string =>
  reward == null ? NOTHING : String(Number(reward.toFixed(3)));

/** Such as "; 3 left out (2 broken, 1 unsupported)". */
export function describeLeftOut(leftOut: RewardReport["leftOut"]): string {
  const reasons = groupBy(leftOut, ({ reason }) => reason).map(
    (same) => `${whole(same.length)} ${same[0].reason}`,
  );
  return leftOut.length > 0 ? `; ${whole(leftOut.length)} left out (${reasons.join(", ")})` : "";
}

/** A score is never given without what it leaves out. */
function describeRewards(sessions: readonly SessionReport[]): string[] {
  return rewardReports(sessions).map((report, _, all) => {
    const { mean, tasks, leftOut, unscoredSessions } = report;
    const whose = all.length > 1 ? ` (${describeSetup(report)})` : "";
    const score =
      mean === null
        ? `No task has a reward${whose}`
        : `Mean reward ${formatReward(mean)}${whose} over ${counted(tasks, "task")}`;
    const gaps = unscoredSessions > 0 ? `; ${counted(unscoredSessions, "repeat")} with none` : "";
    return `${score}${gaps}${describeLeftOut(leftOut)}.`;
  });
}

/** Such as "3 of 5 sessions passed; 1 failed, 1 errored." */
export function describeOutcome(sessions: readonly SessionReport[]): string {
  const others = sessions.filter(({ verdict }) => verdict !== "passed");
  const rest = countVerdicts(others);
  const head = `${whole(sessions.length - others.length)} of ${counted(sessions.length, "session")} passed`;
  const outcome = `${head}${rest.length > 0 ? `; ${rest.join(", ")}` : ""}.`;
  return [outcome, ...describeRewards(sessions)].join(" ");
}

export function describeApart({ counts }: GroupStatistics): string {
  const apart = (["errored", "unverified", "cancelled", "unfinished"] as const).filter(
    (verdict) => counts[verdict] > 0,
  );
  return apart.map((verdict) => `${counts[verdict]} ${verdict}`).join(", ");
}

/** A fifth or more of the sessions are in no rate, so the rate may mislead. */
function hasManyApart({ counts, trials }: GroupStatistics): boolean {
  return trials * 5 <= sum(Object.values(counts)) * 4;
}

export function describeRate(group: GroupStatistics, rate: Estimate): string {
  return `${formatRate(rate)}${hasManyApart(group) ? `, leaving out ${describeApart(group)}` : ""}`;
}

/** Keeps both ends, since a command's verdict usually comes last. */
export function shortened(text: string, limit = 6000): string {
  if (text.length <= limit) return text;
  const gap = `[${counted(text.length - limit, "character")} left out; all are in the evidence folder]`;
  return `${text.slice(0, limit / 2)}\n\n${gap}\n\n${text.slice(-limit / 2)}`;
}
