// Runs made of events alone, for tests that need more sessions or odder ones than it is quick to really run.
import { summarize } from "../../core/src/domain/summary.ts";
import { buildReport } from "../src/build/report.ts";

const START = Date.parse("2026-01-05T22:00:00Z");
const USAGE = { inputTokens: 1000, outputTokens: 100, cachedTokens: 0 };

export const check = (verdict: string, more: object = {}) => ({
  type: "command",
  verdict,
  message: `It ${verdict}.`,
  ...more,
});

export interface Sample {
  verdict?: string;
  /** The checks of each turn. */
  turns?: object[][];
  checks?: object[];
  /** Fields that replace those of the plan, `session_start`, each exchange and `session_end`. */
  plan?: Record<string, unknown>;
  start?: object;
  exchange?: object;
  end?: object;
  /** More events, before the end. */
  events?: object[];
  /** Stands for the prompt, the reply and the tool's result. */
  text?: string;
}

export function sampleSession(sample: Sample, at: number) {
  const {
    verdict = "passed",
    turns = [[check(verdict === "failed" ? "failed" : "passed")]],
    checks = [],
    text = "Hello.",
  } = sample;
  const given = {
    suite: "greeting",
    kind: "task",
    agent: "reference",
    agentVersion: "1.0",
    model: "small",
    mode: "live",
    ...sample.plan,
  };
  const plan = {
    id: `${String(at + 1).padStart(3, "0")}-${given.suite}-${given.agent}`,
    repeat: 0,
    totalTurns: turns.length,
    suiteDigest: "same",
    reproduce: `dhelix-e2e run --suite ${given.suite}`,
    ...given,
  };
  const origin = {
    replies: "live",
    model: plan.model,
    agent: plan.agent,
    agentVersion: "1.0",
    recordedAt: "2026-01-01T00:00:00Z",
  };
  const supply = {
    live: { kind: "live", model: plan.model, endpoint: "http://127.0.0.1:1/v1" },
    scripted: { kind: "script" },
    replay: { kind: "cassette", path: `recordings/${plan.repeat}.json`, origin },
  }[plan.mode];
  const exchange = {
    wire: "chat_completion",
    origin: supply?.kind,
    status: 200,
    finish: "stop",
    text,
    usage: USAGE,
    durationMs: 500,
  };
  const bodies = [
    {
      type: "session_start",
      dir: `/evidence/${plan.id}`,
      host: "worker-1",
      sandbox: "bubblewrap",
      supply,
      instructionFile: "DHELIX.md",
      ...sample.start,
    },
    ...turns.flatMap((results, turn) => [
      { type: "turn_start", turn, name: `step ${turn}`, prompt: text },
      { type: "exchange", turn, index: 0, ...exchange, ...sample.exchange },
      {
        type: "tool_call",
        turn,
        exchange: 0,
        id: "a",
        name: "file_read",
        arguments: '{"path":"DHELIX.md"}',
        actions: [{ kind: "read", path: "DHELIX.md" }],
      },
      { type: "tool_result", turn, id: "a", failed: false, text },
      {
        type: "turn_end",
        turn,
        reply: text,
        promptsSent: [],
        agentEvents: [],
        changes: [{ path: "a.txt", change: "created", after: "0".repeat(64) }],
      },
      ...results.map((result) => ({ type: "check", turn, result })),
    ]),
    ...checks.map((result) => ({ type: "check", turn: null, result })),
    ...(sample.events ?? []),
    ...(verdict === "unfinished"
      ? []
      : [
          {
            type: "session_end",
            verdict,
            cause: null,
            message: `It ${verdict}.`,
            workDigest: "",
            ...sample.end,
          },
        ]),
  ];
  return {
    plan,
    events: bodies.map((body, seq) => ({
      v: 1,
      seq,
      ts: new Date(START + seq * 1000).toISOString(),
      ...body,
    })),
  };
}

export function sampleRun(samples: Sample[], id = "20260105-220000-000aaaa") {
  const sessions = samples.map(sampleSession);
  const manifest = {
    formatVersion: 1,
    id,
    createdAt: new Date(START).toISOString(),
    settings: {},
    missingAgents: [],
  };
  return {
    manifest: { ...manifest, sessions: sessions.map(({ plan }) => plan) },
    summaries: sessions.map(({ events }) => summarize(events)),
  };
}

export const sampleReport = (samples: Sample[], id?: string) => buildReport(sampleRun(samples, id));

/** Repeats of which the first `passed` pass and the others fail. */
export function repeats(passed: number, of: number, plan: object = {}): Sample[] {
  return Array.from({ length: of }, (_, repeat) => ({
    verdict: repeat < passed ? "passed" : "failed",
    plan: { repeat, ...plan },
  }));
}
