import { ADAPTERS, harnessFor, KNOWN_FORMS } from "@dhelix-e2e/agents";
import { shellLine } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import {
  begunTurn,
  emptySummary,
  NO_FINDINGS,
  type Plugins,
  RUN_FORMAT_VERSION,
  type RunState,
  type SessionPlan,
  type SessionSummary,
  sessionId,
  type TurnRecord,
} from "@dhelix-e2e/core";
import { judgeFindings } from "@dhelix-e2e/core/checks";
import { cassettesAt, newRunId } from "@dhelix-e2e/core/run";
import {
  type Cassette,
  foldCassette,
  foldFor,
  MAX_CASSETTE_BYTES,
  parseCassette,
} from "@dhelix-e2e/fixtures/cassette";
import { Auditor, type RuleFinding } from "@dhelix-e2e/fixtures/rules";

function planOf({ suite, origin }: Cassette, path: string, position: number): SessionPlan {
  return {
    id: sessionId(position + 1, suite.id, origin.agent),
    suite: suite.id,
    kind: "drill",
    totalTurns: suite.prompts.length,
    agent: origin.agent,
    agentVersion: origin.agentVersion,
    model: origin.model,
    mode: "replay",
    repeat: 0,
    reproduce: shellLine(["dhelix-e2e", "audit", "--cassettes", path]),
  };
}

/** Where a cassette does not say, a built-in agent does. An agent file's is held to it once it sends an earlier turn. */
function keepsHistory({ origin }: Cassette): boolean {
  const agent = harnessFor(origin.agent)?.agent ?? origin.agent;
  return origin.keepsHistory ?? ADAPTERS.some(({ id }) => id === agent);
}

/** What a session with this cassette and the one check `no_findings` would have logged. */
function summaryOf(cassette: Cassette, ts: string, { rules }: Plugins): SessionSummary {
  const findings: RuleFinding[] = [];
  const fold = foldFor(cassette, { ...KNOWN_FORMS, keepsHistory: keepsHistory(cassette) });
  const auditor = new Auditor({
    ...rules,
    past: fold.past,
    onFinding: (finding) => findings.push(finding),
  });
  // A recording keeps no raw bodies and no times, so the rules that need those stay silent.
  foldCassette(cassette, fold, auditor);
  const cost = auditor.endTurn();
  const turns = cassette.suite.prompts.map(
    (prompt, index): TurnRecord => ({
      ...begunTurn(index, `turn ${index}`, prompt, ts),
      status: "completed",
      findings: findings.filter(({ turn }) => turn === index),
      agentCost: cost,
    }),
  );
  const { verdict, message } =
    cassette.exchanges.length > 0
      ? judgeFindings(findings, "error")
      : { verdict: "unverified" as const, message: "the cassette holds no request" };
  const said =
    verdict === "passed" ? "1 of 1 checks passed." : `1 of 1 checks ${verdict}. First: ${message}`;
  return {
    ...emptySummary(),
    turns,
    checks: [{ type: NO_FINDINGS, verdict, message }],
    end: { ts, verdict, message: said, cause: null, stopped: false, workDigest: "" },
  };
}

/** Applies the rules to every cassette in a folder, and runs nothing. The result can be reported as a run is. */
export function auditRecordings(folder: string, plugins: Plugins): RunState {
  const now = new Date();
  const createdAt = now.toISOString();
  const sessions: SessionPlan[] = [];
  const summaries: SessionSummary[] = [];
  for (const path of cassettesAt(folder)) {
    const cassette = parseCassette(readTextFile(path, MAX_CASSETTE_BYTES), path);
    sessions.push(planOf(cassette, path, sessions.length));
    summaries.push(summaryOf(cassette, createdAt, plugins));
  }
  const settings = {
    strict: false,
    allowUnverified: false,
    concurrency: 1,
    sandbox: "auto" as const,
    limits: {},
    environment: {},
    hidden: [],
  };
  const id = newRunId(now);
  return {
    manifest: {
      formatVersion: RUN_FORMAT_VERSION,
      id,
      createdAt,
      settings,
      sessions,
      missingAgents: [],
    },
    summaries,
  };
}
