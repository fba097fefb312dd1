/** What a run would cost, going by the tokens that the same work used before, at today's prices. */
import { groupBy, knownMean, knownSum, orNothing, unique } from "@dhelix-e2e/base";
import type { Usage } from "@dhelix-e2e/fixtures";
import { readCassette } from "@dhelix-e2e/fixtures/cassette";
import { protocolById } from "@dhelix-e2e/fixtures/wire";
import type { FrozenRun, SessionPlan } from "../../domain/manifest.ts";
import { costOf, paidUsage, tokensIn } from "../../domain/spend.ts";
import { estimatedUsage } from "../../session/replies/meter.ts";
import type { RunStore } from "../store/store.ts";
import { cassettesOf } from "./cassette-files.ts";

const MAX_RUNS_SEARCHED = 200;
const MAX_SAMPLES = 5;

/** A script takes no wrong turn, so what it used is a floor. */
type Basis = "earlier sessions" | "cassettes" | "a script";

/** One session's worth of work that has been seen. */
interface Sample {
  model: string;
  usages: Usage[];
  judgeCostUsd?: number | null;
}

/** For all the repeats of one suite, agent and model. Null is unknown, which is not the same as free. */
export interface Estimate extends Pick<SessionPlan, "suite" | "agent" | "model"> {
  tokens: number | null;
  costUsd: number | null;
  /** Absent when nothing like it has been seen. */
  basis?: Basis;
  /** The models whose sessions it rests on. */
  seenWith: string[];
  /** A live judge is planned, and no earlier session shows what that costs. */
  leavesOutJudge: boolean;
}

interface Precedents {
  store: RunStore;
  cassetteFolders: readonly string[];
}

interface StoredSession {
  runId: string;
  plan: SessionPlan;
}

/** Newest first. A run that cannot be read is no reason to refuse a dry run. */
function liveSessionsIn(store: RunStore): StoredSession[] {
  const runIds = store.ids().slice(-MAX_RUNS_SEARCHED).reverse();
  return runIds.flatMap((runId) => {
    const { sessions = [], regradedFrom } = orNothing(() => store.manifest(runId)) ?? {};
    const live = sessions.filter(({ mode }) => mode === "live" && !regradedFrom);
    return live.map((plan) => ({ runId, plan }));
  });
}

/** Takes `tiny` from `tiny@main`, since the versions of an agent cost about the same. */
const agentIdOf = ({ agent }: SessionPlan): string => agent.replace(/@.*/s, "");

/** Only whole sessions count: one that an error or a budget cut short would make the run look cheap. */
function earlierSamples(
  wanted: SessionPlan,
  stored: readonly StoredSession[],
  store: RunStore,
): Sample[] {
  const samples: Sample[] = [];
  for (const { runId, plan } of stored) {
    if (samples.length === MAX_SAMPLES) break;
    if (plan.suite !== wanted.suite || agentIdOf(plan) !== agentIdOf(wanted)) continue;
    const summary = store.summary(runId, plan.id);
    const usages = paidUsage(summary);
    const { end, turns, judgement } = summary;
    const hasResult = end?.verdict === "passed" || end?.verdict === "failed";
    if (!hasResult || turns.length !== wanted.totalTurns || usages.length === 0) continue;
    const judgeCostUsd = judgement?.model === wanted.judge?.model ? judgement?.costUsd : undefined;
    samples.push({ model: plan.model, usages, judgeCostUsd });
  }
  return samples;
}

function cassetteSample(path: string): Sample & { isLive: boolean } {
  const { origin, exchanges } = readCassette(path);
  const usages = exchanges.flatMap(({ wire, request, response }) => {
    const reply = protocolById(wire).decodeReply(response);
    return reply.error === undefined ? (reply.usage ?? estimatedUsage({ request, reply })) : [];
  });
  return { model: origin.model, usages, isLive: origin.replies === "live" };
}

/** The best evidence that there is: of the same model before any other, and a real model before a script. */
function samplesFor(
  plan: SessionPlan,
  stored: readonly StoredSession[],
  { store, cassetteFolders }: Precedents,
): { basis: Basis; samples: Sample[] } | undefined {
  const files = cassetteFolders.flatMap((folder) =>
    cassettesOf(folder, plan.suite, agentIdOf(plan)),
  );
  const recorded = files.map(({ path }) => cassetteSample(path));
  const live = recorded.filter(({ isLive }) => isLive);
  const ofModel = stored.filter((one) => one.plan.model === plan.model);
  const candidates: [Basis, () => Sample[]][] = [
    ["earlier sessions", (): Sample[] => earlierSamples(plan, ofModel, store)],
    ["cassettes", (): Sample[] => live.filter(({ model }) => model === plan.model)],
    ["earlier sessions", (): Sample[] => earlierSamples(plan, stored, store)],
    ["cassettes", (): Sample[] => live],
    ["a script", (): Sample[] => recorded],
  ];
  for (const [basis, find] of candidates) {
    const samples = find();
    if (samples.length > 0) return { basis, samples };
  }
  return undefined;
}

/** One estimate for each suite, agent and model that a live service would answer. */
export function estimateRun({ manifest, inputs }: FrozenRun, precedents: Precedents): Estimate[] {
  const paid = manifest.sessions.filter(({ model }) => inputs.upstreams[model]);
  const stored = paid.length > 0 ? liveSessionsIn(precedents.store) : [];
  return groupBy(paid, ({ suite, agent, model }) => [suite, agent, model]).map((repeats) => {
    const [plan] = repeats;
    const { suite, agent, model, price, judge } = plan;
    const { basis, samples = [] } = samplesFor(plan, stored, precedents) ?? {};
    const costOfWork = ({ usages }: Sample): number | null =>
      knownSum(usages.map((usage) => costOf(usage, price) ?? null));
    const tokens = knownMean(samples.map(({ usages }) => tokensIn(usages)));
    const workCost = knownMean(samples.map(costOfWork));
    const judgeCost = knownMean(samples.flatMap(({ judgeCostUsd }) => judgeCostUsd ?? []));
    return {
      suite,
      agent,
      model,
      tokens: tokens === null ? null : Math.round(tokens * repeats.length),
      costUsd: workCost === null ? null : (workCost + (judgeCost ?? 0)) * repeats.length,
      basis,
      seenWith: unique(samples.map((sample) => sample.model)),
      leavesOutJudge: judge?.upstream !== undefined && judgeCost === null,
    };
  });
}
