/** Where experiments run: short sessions of one agent, with no model, that leave nothing behind. */

import { join } from "node:path";
import type { Calibration } from "@dhelix-e2e/agents/agent-file/traits";
import { agentCatalog } from "@dhelix-e2e/agents/catalog";
import type { AgentDriver, AgentInstall } from "@dhelix-e2e/core/domain/agent";
import { type Limits, resolveLimits } from "@dhelix-e2e/core/domain/limits";
import type { RunSettings, SessionPlan, SessionSpec } from "@dhelix-e2e/core/domain/manifest";
import { SCRIPTED_MODEL } from "@dhelix-e2e/core/domain/mode";
import type { Suite, Turn } from "@dhelix-e2e/core/domain/suite";
import type { SessionSummary } from "@dhelix-e2e/core/domain/summary";
import { runSession } from "@dhelix-e2e/core/session/engine";
import { storedExchanges } from "@dhelix-e2e/core/session/evidence/recorder";
import type { ScriptStep } from "@dhelix-e2e/fixtures/actions";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway/source";
import { FolderView } from "@dhelix-e2e/sandbox/workspace/files";

const LIMITS: Partial<Limits> = { turnTimeoutMs: 60_000, maxExchanges: 40 };

/** One session of an experiment. */
export interface Setup extends Pick<Suite, "env" | "provider">, Pick<SessionSpec, "improvise"> {
  /** The steps of a turn are its script, unless `improvise` chooses the replies. */
  turns: (Omit<Turn, "name" | "checks"> & { steps?: ScriptStep[] })[];
  /** The texts of the starting files, by path. */
  files?: Record<string, string>;
  limits?: Partial<Limits>;
  /** What other experiments have found. The agent is driven with it. */
  known?: Calibration;
}

/** What a session left. It may have ended early: see `summary.end`. */
export interface Trial {
  summary: SessionSummary;
  exchanges: RecordedExchange[];
  workspace: FolderView;
  driver: AgentDriver;
}

/** Gives the fields that it is sure of. An experiment that throws fails the calibration, which is then not kept. */
export type Experiment = (lab: Lab) => Promise<Calibration>;

export interface LabOptions {
  agent: AgentInstall;
  settings: RunSettings;
  /** A folder for the sessions' evidence, which the caller removes. */
  dir: string;
  signal: AbortSignal;
}

function suiteOf({ turns, files = {}, limits, env, provider }: Setup): Suite {
  const frozen = Object.entries(files).map(([path, text]) => [
    path,
    { base64: Buffer.from(text).toString("base64"), executable: false },
  ]);
  return {
    id: "calibration",
    kind: "scenario",
    description: "Finds out how the agent behaves",
    selector: "calibration",
    sources: [],
    requires: [],
    // An agent that bypasses the gateway should reach no real service, and neither should an unknown tool.
    prefersNoNetwork: true,
    limits: { ...LIMITS, ...limits },
    startingFiles: Object.fromEntries(frozen),
    env,
    provider,
    turns: turns.map(({ steps, ...turn }, at) => ({ name: `turn ${at}`, checks: [], ...turn })),
    checks: [],
    script: turns.map(({ steps = [] }) => steps),
  };
}

export class Lab {
  private readonly results = new Map<unknown, Promise<unknown>>();
  private sessions = 0;

  constructor(private readonly options: LabOptions) {}

  /** The agent as its file or adapter describes it, laid over what is `known`. */
  driver(known?: Calibration): AgentDriver {
    return agentCatalog.driverFor({ ...this.options.agent, calibration: known });
  }

  /** Runs `work` once, however many ask. This is how experiments share a session, or build on each other. */
  once<Result>(work: (lab: Lab) => Promise<Result>): Promise<Result> {
    if (!this.results.has(work)) this.results.set(work, work(this));
    return this.results.get(work) as Promise<Result>;
  }

  /** Starting the agent is what costs, so put much into a turn, and play independent sessions at once. */
  async play(setup: Setup): Promise<Trial> {
    const { settings, signal } = this.options;
    const id = `calibration-${++this.sessions}`;
    const dir = join(this.options.dir, id);
    const agent = { ...this.options.agent, calibration: setup.known };
    const driver = this.driver(setup.known);
    const suite = suiteOf(setup);
    const plan: SessionPlan = {
      id,
      suite: suite.id,
      kind: suite.kind,
      agent: agent.id,
      agentVersion: agent.version,
      model: SCRIPTED_MODEL,
      mode: "scripted",
      repeat: 0,
      totalTurns: suite.turns.length,
      reproduce: "",
    };
    const limits = resolveLimits(suite.limits);
    const spec = { runId: id, plan, settings, limits, suite, agent, improvise: setup.improvise };
    const summary = await runSession({ spec, driver, secrets: {}, dir, signal, warn: () => {} });
    signal.throwIfAborted();
    const workspace = new FolderView(join(dir, "workspace"));
    return { summary, exchanges: storedExchanges(dir), workspace, driver };
  }
}
