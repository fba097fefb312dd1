import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { knownMean, knownSum, messageOf, writeAtomically } from "@dhelix-e2e/base";
import { parseCassette, serializeCassette } from "@dhelix-e2e/fixtures/cassette";
import {
  type Exchange,
  Exchanger,
  LiveSource,
  type ReplySource,
  startGateway,
} from "@dhelix-e2e/fixtures/gateway";
import { CassettePlayer } from "@dhelix-e2e/fixtures/replay";
import type { FileView } from "@dhelix-e2e/sandbox/workspace";
import type { Judgement, Rating } from "../../domain/judgement.ts";
import type { JudgePlan } from "../../domain/manifest.ts";
import { costOf } from "../../domain/spend.ts";
import { liveEndpoint } from "../../domain/upstream.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { Meter } from "../replies/meter.ts";
import type { Account } from "../replies/replies.ts";
import type { Resumption } from "../replies/resumption.ts";
import { compileDossier } from "./dossier.ts";

const EVIDENCE_FILE = "judge-cassette.json";

interface JudgedSession extends Account {
  signal: AbortSignal;
  evidence: Pick<Evidence, "dir" | "redactor" | "summary">;
}

function sourceFor(
  { model, upstream }: JudgePlan,
  { spec, secrets, evidence }: JudgedSession,
): ReplySource {
  if (upstream) return new LiveSource(liveEndpoint(upstream, model, secrets), evidence.redactor);
  if (!spec.judgeCassette) {
    throw new Error(`no answer of ${model} is recorded for this cassette; add --record to ask it`);
  }
  const { text, label } = spec.judgeCassette;
  // Ratings of other work, or under other instructions, would be no ratings of this session.
  return new CassettePlayer(parseCassette(evidence.redactor.mask(text), label), {
    places: {},
    strict: true,
    onDrift: () => undefined,
  });
}

function keepCassette(
  { model, recordTo }: JudgePlan,
  { spec, evidence }: JudgedSession,
  exchanges: Exchange[],
  isUsable: boolean,
): void {
  const origin = spec.judgeCassette?.origin ?? {
    replies: "live",
    model,
    agent: "judge",
    agentVersion: "1",
    recordedAt: new Date().toISOString(),
  };
  const suite = { id: spec.suite.id, prompts: [] };
  const text = serializeCassette({ origin, suite, places: {}, exchanges });
  writeAtomically(join(evidence.dir, EVIDENCE_FILE), text);
  if (recordTo !== undefined && isUsable) writeAtomically(recordTo, text, { durable: true });
}

/** `exchanges` fills as the judge is asked. */
async function rate(
  plan: JudgePlan,
  session: JudgedSession,
  workspace: FileView,
  exchanges: Exchange[],
): Promise<Rating[]> {
  const { evidence, signal } = session;
  const meter = new Meter(session.spec, session.ledger);
  if (plan.upstream) await meter.admit();
  const exchanger = new Exchanger({
    source: sourceFor(plan, session),
    redactor: evidence.redactor,
    async onExchange(exchange) {
      exchanges.push(exchange);
      await meter.charge(exchange, plan.price);
    },
    // The refusal also reaches the client, which throws it.
    onStop: () => undefined,
  });
  const token = randomUUID();
  const gateway = await startGateway({ exchanger, token });
  let ratings: Rating[] = [];
  try {
    const { askJudge } = await import("./ask-judge.ts");
    const dossier = evidence.redactor.value(compileDossier(evidence.summary, workspace));
    const client = { baseURL: `${gateway.url}/v1`, apiKey: token };
    ratings = await askJudge(dossier, plan.model, client, signal);
    return ratings;
  } finally {
    await gateway.close();
    if (exchanges.length > 0) keepCassette(plan, session, exchanges, ratings.length > 0);
  }
}

function costOfJudging(exchanges: readonly Exchange[], { price }: JudgePlan): number | null {
  const paid = exchanges.filter(
    ({ origin, response }) => origin === "live" && response.status >= 200 && response.status < 400,
  );
  return knownSum(paid.map(({ reply }) => costOf(reply.usage, price) ?? null));
}

/** Never rejects: whatever goes wrong leaves the session not rated, and its verdict as it was. */
export async function judgeSession(
  plan: JudgePlan,
  session: JudgedSession,
  workspace: FileView,
): Promise<Judgement> {
  const exchanges: Exchange[] = [];
  let ratings: Rating[] = [];
  let problem = "The judge rated nothing.";
  try {
    ratings = await rate(plan, session, workspace, exchanges);
  } catch (error) {
    problem = `The judge gave no rating: ${messageOf(error).slice(0, 500)}`;
  }
  const score = knownMean(ratings.flatMap(({ rating }) => rating ?? []));
  return {
    model: plan.model,
    replies: plan.upstream ? "live" : "cassette",
    score,
    ratings,
    costUsd: costOfJudging(exchanges, plan),
    problem: score === null ? problem : undefined,
  };
}

/** Adds the judge's ratings to the evidence, if the run has a judge. An answer is paid for only once. */
export async function addJudgement(
  session: JudgedSession & { evidence: Evidence; workspace?: FileView; resumption?: Resumption },
): Promise<void> {
  const { spec, evidence, workspace, resumption } = session;
  if (!spec.plan.judge || !workspace) return;
  const kept = resumption?.past.judgement;
  const judgement = kept ?? (await judgeSession(spec.plan.judge, session, workspace));
  if (!kept && judgement.ratings.length > 0) resumption?.keep({ kind: "judged", judgement });
  evidence.emit({ type: "judgement", ...judgement });
}
