/** Makes one tiny tool round trip through the real route of each agent and model, before a night is spent on them. */

import { groupBy } from "@dhelix-e2e/base";
import {
  type ExchangeRecord,
  emptySummary,
  OPTION_ROWS,
  type SessionPlan,
  type SessionSummary,
} from "@dhelix-e2e/core";
import {
  goesLive,
  ONE_VERSION,
  type RunHooks,
  type RunRequest,
  withFiles,
} from "@dhelix-e2e/core/run";
import { findSuites } from "@dhelix-e2e/core/suite";
import type { Diagnosis } from "@dhelix-e2e/core/toolchains";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import type { FailureKind } from "@dhelix-e2e/fixtures/wire";
import { planRequest, trySessions } from "./plan.ts";

const ROUND_TRIP = "tool-use";

/** The round trip is one small live session, whatever the selection says of its own size and replies. */
const TRIAL_OPTIONS: RunRequest = {
  ...ONE_VERSION,
  mode: "live",
  repeat: 1,
  maxExchanges: 6,
  record: false,
  dryRun: false,
  shard: undefined,
  out: undefined,
  repo: undefined,
  liveFromTurn: undefined,
  liveOnDivergence: undefined,
  replayModel: undefined,
  strict: undefined,
  strictOn: undefined,
};

const FIXES: Record<FailureKind, string> = {
  key: "name the variable that holds the right key with --api-key-env, and its header with --api-key-header",
  quota: "add credit to the account, or name another key with --api-key-env",
  throttled: "try again later, and lower --concurrency",
  unavailable:
    "check that the service at --base-url is up, or raise --turn-timeout if it is only slow",
  too_long:
    "the agent's own prompt overflows the model: serve it with a larger context, or choose another --model",
  bad_history: "the agent sends a broken history; `dhelix-e2e audit` shows where",
  refused:
    "choose another --model, or reach this one through another protocol with --upstream-type",
};

function fixForRefusal({ status, failure = "refused", error = "" }: ExchangeRecord): string {
  if (failure !== "refused" || (status !== 404 && status !== 405)) return FIXES[failure];
  return /model|deployment/i.test(error)
    ? "give --model a name that this service has"
    : "correct --base-url, or name the protocol that it speaks with --upstream-type";
}

function fixFor({ turns }: SessionSummary, { agent }: SessionPlan): string {
  const exchanges = turns.flatMap((turn) => turn.exchanges).filter(({ side }) => !side);
  const last = exchanges.at(-1);
  if (last?.error !== undefined) return fixForRefusal(last);
  if (!last) return `try the agent by itself: dhelix-e2e doctor --agent ${agent}`;
  if (turns.every(({ toolUses }) => toolUses.length === 0)) {
    return "the model called no tool: choose another --model, or serve it with a template that allows tools";
  }
  return `see the evidence of: dhelix-e2e run --probe ${ROUND_TRIP}, with the same flags`;
}

function routeFinding(plan: SessionPlan, summary: SessionSummary): Diagnosis {
  const { end, notices } = summary;
  const name = `${plan.agent}, ${plan.model}`;
  const warnings = notices.filter(({ level }) => level === "warning").map(({ message }) => message);
  if (end?.verdict === "passed") {
    return { name, ok: true, detail: ["a tool call made the round trip", ...warnings].join("\n") };
  }
  const detail = [end?.message, ...warnings].join("\n");
  return { name, ok: false, detail, fix: fixFor(summary, plan) };
}

function judgeFinding({ judgement }: SessionSummary): Diagnosis[] {
  if (!judgement) return [];
  const name = `judge, ${judgement.model}`;
  if (judgement.ratings.length > 0)
    return [{ name, ok: true, detail: "it answered in the form asked for" }];
  const fix = "choose another --judge, or give it an endpoint of its own in a plan";
  return [{ name, ok: false, detail: judgement.problem ?? "", fix }];
}

/** Throws InputError for whatever would stop the selected run from starting. */
export async function examineRoutes(
  flags: RunRequest,
  hooks: Omit<RunHooks, "onEvent">,
): Promise<Diagnosis[]> {
  const request = withFiles(flags);
  const picksSuites = OPTION_ROWS.some(([name, { picks }]) => picks === "suites" && request[name]);
  // A suite may name a model of its own, and need toolchains.
  const selected = picksSuites ? await planRequest({ ...request, dryRun: true }) : undefined;
  const isOffline = (request.mode ?? "live") !== "live" && !goesLive(request);
  if (isOffline) {
    return [{ name: `${request.mode}`, ok: true, detail: "it asks no model, so none was tried" }];
  }
  const planned = Object.keys(selected?.inputs.upstreams ?? {});
  const models = planned.length > 0 ? planned : request.models;

  const suites = findSuites(ROUND_TRIP, builtInPlugins);
  const trial = await planRequest({ ...request, ...TRIAL_OPTIONS, models }, { ...hooks, suites });
  const findings: Diagnosis[] = [];
  // A run for each route, since a refused key stops a whole run, and would hide what is wrong with the others.
  for (const plan of trial.manifest.sessions) {
    const manifest = { ...trial.manifest, id: `${trial.manifest.id}-${plan.id}` };
    const { summaries } = await trySessions({ ...trial, manifest }, [plan], hooks);
    hooks.signal.throwIfAborted();
    const [summary = emptySummary()] = summaries;
    findings.push(routeFinding(plan, summary), ...judgeFinding(summary));
  }
  // Every session asks the same judge.
  return groupBy(findings, ({ name, ok }) => [name, ok]).map(([first]) => first);
}
