/** Gets the ratings that a run's judge missed, from the run's evidence. */
import { join } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import { FolderView } from "@dhelix-e2e/sandbox/workspace";
import type { SessionEvent } from "../domain/events.ts";
import type { FrozenRun, JudgePlan, SessionPlan, SessionSpec } from "../domain/manifest.ts";
import type { Ledger } from "../domain/spend.ts";
import { type SessionSummary, summarize } from "../domain/summary.ts";
import {
  type ResolvedUpstream,
  resolveUpstream,
  type Secrets,
  secretValues,
  type Upstream,
  type UpstreamRequest,
  wasNamed,
} from "../domain/upstream.ts";
import { EVENTS_FILE, readEventFile, rewriteEventFile } from "../session/evidence/event-file.ts";
import { maskerFor } from "../session/evidence/scrub.ts";
import { judgeSession } from "../session/judge/judge.ts";
import { overlay, type RunRequest } from "./options/request.ts";
import { priceFor } from "./planning/plan-prices.ts";

/** Without `model` or `baseUrl`, those of the run serve. */
export interface JudgeRequest extends UpstreamRequest, Pick<RunRequest, "prices"> {
  model?: string;
}

export interface Judge {
  plan: JudgePlan;
  secrets: Secrets;
}

/** The run's service with the run's own secrets, unless flags name another. Throws InputError. */
function serviceFor(request: JudgeRequest, known: Upstream | undefined): ResolvedUpstream {
  const { env } = process;
  const otherwise = "leave out --judge";
  if (!known || request.baseUrl !== undefined) return resolveUpstream(request, env, otherwise);
  if (Object.keys(known.secretQuery).length > 0) {
    throw new InputError(
      "The judge's URL held a secret, which was not stored.",
      "Give it again with --base-url.",
    );
  }
  const ofRun = {
    baseUrl: known.url,
    upstreamType: known.type,
    apiKeyEnv: wasNamed(known) ? known.keyName : undefined,
    apiKeyHeader: known.keyHeader,
  };
  const service = overlay<UpstreamRequest>(ofRun, request);
  // A service that got no key in the run gets none now.
  const getsKey = (service.apiKeyEnv ?? known.keyName) !== undefined;
  return resolveUpstream(service, getsKey ? env : {}, otherwise);
}

/** Throws InputError. */
export async function judgeFor(
  request: JudgeRequest,
  session: SessionPlan,
  { manifest, inputs }: FrozenRun,
): Promise<Judge> {
  const model = request.model?.trim() || session.judge?.model;
  if (model === undefined) {
    throw new InputError(`Run ${manifest.id} had no judge.`, "Name one, such as --judge gpt-4.1.");
  }
  const known = session.judge?.upstream ?? inputs.upstreams[session.model];
  const { upstream, secrets } = serviceFor(request, known);
  const ownPrice = model === session.judge?.model ? session.judge.price : undefined;
  const price = request.prices?.[model] ?? ownPrice ?? (await priceFor(model, upstream, {}));
  return { plan: { model, upstream, price }, secrets };
}

/** Only finished work is rated, and by one judge only once. */
function lacksRating({ end, judgement }: SessionSummary, model: string): boolean {
  const wasGraded = end?.verdict === "failed" || end?.stopped === false;
  return wasGraded && !(judgement?.model === model && judgement.ratings.length > 0);
}

/** Rewrites the log in `dir`, a copy of the session's evidence, if it lacks this judge's ratings. */
export async function addMissedRating(
  summary: SessionSummary,
  { plan, secrets }: Judge,
  session: { spec: SessionSpec; dir: string; ledger: Ledger; signal: AbortSignal },
): Promise<SessionSummary> {
  if (!lacksRating(summary, plan.model)) return summary;
  const { spec, dir, signal } = session;
  const redactor = maskerFor(spec.suite, secretValues(secrets));
  const workspace = new FolderView(join(dir, "workspace"), summary.start?.agent?.bookkeeping);
  const evidence = { dir, redactor, summary };
  const live = { ...session, spec: { ...spec, judgeCassette: undefined }, secrets, evidence };
  const judgement = redactor.value(await judgeSession(plan, live, workspace));
  signal.throwIfAborted();

  const path = join(dir, EVENTS_FILE);
  const events = readEventFile(path).events.flatMap((event): SessionEvent[] => {
    if (event.type === "judgement") return [];
    if (event.type !== "session_end") return [event];
    return [{ v: event.v, seq: 0, ts: event.ts, type: "judgement", ...judgement }, event];
  });
  return summarize(rewriteEventFile(path, events));
}
