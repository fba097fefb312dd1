import { isObject, type JsonObject, parseJson, safeJson } from "@dhelix-e2e/base";
import type { RunState, SessionPlan, ToolUse, TurnRecord } from "@dhelix-e2e/core";
import { exchangeCost, type ReportedSession, reportedSessions } from "./build/report.ts";
import { caveatsOf, describeReplies } from "./model/wording.ts";

/** The format wants an object; free text and broken JSON are kept as they came, under one key. */
function argumentsOf(text: string): JsonObject {
  const parsed = parseJson(text);
  return isObject(parsed) ? parsed : { raw: text };
}

function toolFields(uses: readonly ToolUse[]): JsonObject {
  const results = uses.flatMap(({ id, result }) =>
    result ? [{ source_call_id: id, content: result.text, extra: { failed: result.failed } }] : [],
  );
  const calls = uses.map((use) => ({
    tool_call_id: use.id,
    function_name: use.name,
    arguments: argumentsOf(use.arguments),
  }));
  return {
    tool_calls: calls.length > 0 ? calls : undefined,
    observation: results.length > 0 ? { results } : undefined,
  };
}

function agentStep(
  plan: SessionPlan,
  turn: TurnRecord,
  exchange: TurnRecord["exchanges"][number],
): JsonObject {
  const { ts, text, usage, origin, side, error, index } = exchange;
  return {
    source: "agent",
    timestamp: ts,
    message: text,
    ...toolFields(turn.toolUses.filter((use) => use.exchange === index)),
    metrics: usage && {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      cached_tokens: usage.cachedTokens,
      cost_usd: exchangeCost(plan, exchange) ?? undefined,
    },
    extra: { turn: turn.index, origin, side, error },
  };
}

function stepsOf(plan: SessionPlan, turn: TurnRecord): JsonObject[] {
  const extra = { turn: turn.index };
  const prompt = { source: "user", timestamp: turn.startedAt, message: turn.prompt, extra };
  if (turn.exchanges.length > 0) {
    return [prompt, ...turn.exchanges.map((exchange) => agentStep(plan, turn, exchange))];
  }
  // Nothing crossed the gateway, so the agent's own account is all there is.
  if (turn.reply === "" && turn.toolUses.length === 0) return [prompt];
  return [
    prompt,
    {
      source: "agent",
      timestamp: turn.endedAt,
      message: turn.reply,
      ...toolFields(turn.toolUses),
      extra,
    },
  ];
}

function trajectory(runId: string, { plan, summary, session }: ReportedSession): JsonObject {
  const { id, suite, agent, agentVersion, model, source, verdict, usage } = session;
  const steps = summary.turns
    .flatMap((turn) => stepsOf(plan, turn))
    .map((step, at) => ({ step_id: at + 1, ...step }));
  return {
    schema_version: "ATIF-v1.8",
    session_id: `${runId}/${id}`,
    agent: { name: agent, version: agentVersion, model_name: model },
    steps,
    notes: [`Replies came from ${describeReplies(session)}.`, ...caveatsOf([session])].join(" "),
    final_metrics: {
      total_prompt_tokens: usage.inputTokens ?? undefined,
      total_completion_tokens: usage.outputTokens ?? undefined,
      total_cached_tokens: usage.cachedTokens ?? undefined,
      total_cost_usd: usage.costUsd ?? undefined,
      total_steps: steps.length,
    },
    extra: { suite, source, verdict, findings: session.findings, agentCost: session.agentCost },
  };
}

/** A trajectory on each line, so a single session's is one JSON document. One with no turn has no steps, and is left out. */
export function renderAtif(state: RunState): string {
  return reportedSessions(state)
    .filter(({ summary }) => summary.turns.length > 0)
    .map((reported) => `${safeJson(trajectory(state.manifest.id, reported))}\n`)
    .join("");
}
