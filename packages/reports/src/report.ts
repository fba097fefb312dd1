import type { CheckResult } from "@dhelix-e2e/core/checks/check";
import type { SessionPlan } from "@dhelix-e2e/core/run/manifest";
import type { Mode } from "@dhelix-e2e/core/run/mode";
import { runVerdict, type Standing } from "@dhelix-e2e/core/run/outcome";
import type { RunState } from "@dhelix-e2e/core/run/store";
import type { SandboxKind } from "@dhelix-e2e/core/sandbox/sandbox";
import { sha256 } from "@dhelix-e2e/core/session/digest";
import type { ErrorCause, ReplySupply } from "@dhelix-e2e/core/session/events";
import { readsOf } from "@dhelix-e2e/core/session/reads";
import { allChecks, emptySummary, type SessionSummary, type TurnRecord } from "@dhelix-e2e/core/session/summary";
import type { SuiteKind } from "@dhelix-e2e/core/suite/suite";
import type { Finding } from "@dhelix-e2e/fixtures/replay/findings";

export interface TurnReport {
  name: string;
  status: TurnRecord["status"];
  exchanges: number;
  instructionReads: number;
  checks: CheckResult[];
}

export interface SessionReport {
  id: string;
  suite: string;
  kind: SuiteKind;
  agent: string;
  agentVersion: string;
  model: string;
  mode: Mode;
  repeat: number;
  verdict: Standing;
  cause: ErrorCause | null;
  message: string;
  digest: string;
  dir: string | null;
  sandbox: SandboxKind | null;
  replies: ReplySupply | null;
  reproduce: string;
  rerecord: string | null;
  warnings: string[];
  divergence: Finding | null;
  drift: Finding[];
  totalTurns: number;
  turns: TurnReport[];
  checks: CheckResult[];
}

/** The content of report.json. */
export interface Report {
  formatVersion: 1;
  runId: string;
  createdAt: string;
  verdict: Standing;
  digest: string;
  missingAgents: string[];
  sessions: SessionReport[];
}

function sessionReport(plan: SessionPlan, summary: SessionSummary): SessionReport {
  const { id, suite, kind, agent, agentVersion, model, mode, repeat, reproduce, totalTurns } = plan;
  const { start, end, drift, checks } = summary;
  const verdict = end?.verdict ?? "unfinished";
  const verdicts = allChecks(summary).map((check) => [check.type, check.verdict]);
  return {
    ...{ id, suite, kind, agent, agentVersion, model, mode, repeat, verdict },
    cause: end?.cause ?? null,
    message: end?.message ?? "No result yet.",
    digest: sha256(JSON.stringify([verdict, verdicts, end?.workDigest])),
    dir: start?.dir ?? null,
    sandbox: start?.sandbox ?? null,
    replies: start?.supply ?? null,
    reproduce,
    rerecord: plan.rerecord ?? null,
    warnings: summary.notices.filter(({ level }) => level === "warning").map(({ message }) => message),
    divergence: end?.divergence ?? null,
    drift,
    totalTurns,
    turns: summary.turns.map((turn) => ({
      name: turn.name,
      status: turn.status,
      exchanges: turn.exchanges.length,
      instructionReads: readsOf(turn, start?.instructionFile ?? "").length,
      checks: turn.checks,
    })),
    checks,
  };
}

export function buildReport(state: RunState): Report {
  const { id: runId, createdAt, missingAgents, sessions: plans } = state.manifest;
  const sessions = plans.map((plan, at) => sessionReport(plan, state.summaries[at] ?? emptySummary()));
  const digest = sha256(sessions.map((session) => session.digest).join());
  return { formatVersion: 1, runId, createdAt, verdict: runVerdict(state), digest, missingAgents, sessions };
}
