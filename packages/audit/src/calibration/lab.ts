/** Where experiments run: short sessions of one agent, with no model, that leave nothing behind. */

import { setMaxListeners } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { agentCatalog, type Calibration, launcherFor, type Traits } from "@dhelix-e2e/agents";
import { stateHome } from "@dhelix-e2e/base";
import {
  type AgentContext,
  type AgentDriver,
  type AgentInstall,
  CORE_ONLY,
  emptySuite,
  type Limits,
  type RunSettings,
  resolveLimits,
  SCRIPTED_MODEL,
  type Secrets,
  type SessionPlan,
  type SessionSpec,
  type SessionSummary,
  type Suite,
  type Turn,
} from "@dhelix-e2e/core";
import { runSession, storedExchanges } from "@dhelix-e2e/core/session";
import type { ScriptStep } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import { FolderView, frozenTexts, removeTree } from "@dhelix-e2e/sandbox/workspace";

const MAX_EXCHANGES = 40;
const TURN_LIMIT_MS = 45_000;
/** For all sessions of one lab. */
const TIME_LIMIT_MS = 120_000;

/** `improvise` throws this to end a session that has shown what it was to show. */
export const ENOUGH = new Error("The experiment is over.");

/** One session of an experiment. */
export interface Setup extends Pick<Suite, "env" | "provider">, Pick<SessionSpec, "improvise"> {
  /** The steps of a turn are its script, unless `improvise` chooses the replies. */
  turns: (Omit<Turn, "name" | "checks"> & { steps?: ScriptStep[] })[];
  /** The texts of the starting files, by path. */
  files?: Record<string, string>;
  limits?: Partial<Limits>;
  /** What other experiments have found. The agent is driven with it. */
  known?: Calibration;
  /** Has a say in how the agent is started. */
  prepare?(context: AgentContext): Promise<void>;
}

/** What a session left. It may have ended early: see `summary.end`. */
export interface Trial {
  summary: SessionSummary;
  exchanges: RecordedExchange[];
  workspace: FolderView;
  driver: AgentDriver;
}

/** Whether every turn came to its end. */
export const isComplete = ({ summary: { start, turns } }: Trial): boolean =>
  turns.filter(({ status }) => status === "completed").length === start?.totalTurns;

/** Gives the fields that it is sure of. An experiment that throws fails the calibration, which is then not kept. */
export type Experiment = (lab: Lab) => Promise<Calibration>;

interface LabOptions {
  agent: AgentInstall;
  settings: RunSettings;
  signal: AbortSignal;
  /** Those that the agent's `extras` name. */
  secrets?: Secrets;
  /** What every session knows. */
  base?: Calibration;
}

export function suiteOf({ turns, files = {}, limits, env, provider }: Setup): Suite {
  return {
    ...emptySuite("calibration", "scenario"),
    description: "Finds out how the agent behaves",
    // An agent that bypasses the gateway should reach no real service, and neither should an unknown tool.
    prefersNoNetwork: true,
    limits: { turnTimeoutMs: TURN_LIMIT_MS, maxExchanges: MAX_EXCHANGES, ...limits },
    startingFiles: frozenTexts(files),
    env,
    provider,
    turns: turns.map(({ steps, ...turn }, at) => ({ name: `turn ${at}`, checks: [], ...turn })),
    script: turns.map(({ steps = [] }) => steps),
  };
}

export class Lab {
  private readonly results = new Map<unknown, Promise<unknown>>();
  private readonly sessions: Promise<unknown>[] = [];
  private readonly closer = new AbortController();
  private readonly signal: AbortSignal;
  private readonly timer: NodeJS.Timeout;
  /** Holds the sessions' evidence. */
  private readonly dir: string;
  /** Set when a session was cut short by time or space, so that another try might find more. */
  mishap: string | undefined;

  constructor(private readonly options: LabOptions) {
    const root = options.settings.workdir ?? join(stateHome(), "lint");
    mkdirSync(root, { recursive: true, mode: 0o700 });
    this.dir = mkdtempSync(join(realpathSync(root), "calibration-"));
    this.signal = AbortSignal.any([options.signal, this.closer.signal]);
    setMaxListeners(0, this.signal);
    this.timer = setTimeout(() => this.closer.abort(new Error("It took too long.")), TIME_LIMIT_MS);
  }

  /** What the agent's file or adapter says by itself. */
  get said(): Traits {
    return launcherFor(this.options.agent).traits;
  }

  /** Ends the sessions that are left, and removes them all. */
  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.closer.abort();
    await Promise.allSettled(this.sessions);
    await removeTree(this.dir);
  }

  /** The agent as its file or adapter describes it, laid over what is `known`. */
  driver(known?: Calibration): AgentDriver {
    const { agent, base } = this.options;
    return agentCatalog.driverFor({ ...agent, calibration: { ...base, ...known } });
  }

  /** Runs `work` once, however many ask. This is how experiments share a session, or build on each other. */
  once<Result>(work: (lab: Lab) => Promise<Result>): Promise<Result> {
    if (!this.results.has(work)) this.results.set(work, work(this));
    return this.results.get(work) as Promise<Result>;
  }

  /** Starting the agent is what costs, so put much into a turn, and play independent sessions at once. */
  async play(setup: Setup): Promise<Trial> {
    const { signal } = this;
    signal.throwIfAborted();
    // The ways out that the user opened for a run are not for tools whose effects nobody knows.
    const closed = { network: undefined, allowPorts: undefined, debug: undefined };
    const settings = { ...this.options.settings, ...closed };
    const id = `calibration-${this.sessions.length + 1}`;
    const dir = join(this.dir, id);
    const agent = { ...this.options.agent, calibration: { ...this.options.base, ...setup.known } };
    const plain = this.driver(setup.known);
    const driver: AgentDriver = {
      ...plain,
      async start(context) {
        await setup.prepare?.(context);
        return plain.start(context);
      },
    };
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
    const { turnTimeoutMs: flagged = Infinity } = settings.limits;
    limits.turnTimeoutMs = Math.min(limits.turnTimeoutMs, flagged);
    const session = runSession({
      spec,
      plugins: CORE_ONLY,
      driver,
      secrets: this.options.secrets ?? {},
      dir,
      signal,
      warn: () => {},
    });
    this.sessions.push(session);
    const summary = await session;
    signal.throwIfAborted();
    const ranOut = summary.turns.some(
      ({ startedAt, endedAt = "" }) =>
        Date.parse(endedAt) - Date.parse(startedAt) >= limits.turnTimeoutMs,
    );
    if (ranOut || summary.end?.diskFull) this.mishap ??= summary.end?.message;
    const workspace = new FolderView(join(dir, "workspace"));
    return { summary, exchanges: storedExchanges(dir), workspace, driver };
  }
}

/** Gives `work` a lab, and closes it afterwards. */
export function withLab<Result>(
  options: LabOptions,
  work: (lab: Lab) => Promise<Result>,
): Promise<Result> {
  const lab = new Lab(options);
  return work(lab).finally(() => lab.close());
}
