import { randomBytes } from "node:crypto";
import { join, resolve } from "node:path";
import { InputError, shipped, stateHome } from "@dhelix-e2e/base";
import { serviceAt } from "@dhelix-e2e/fixtures/wire";
import { chooseSandboxEarly, DEFAULT_SANDBOX, toolchainEnvironment } from "@dhelix-e2e/sandbox";
import type { AgentCatalog, AgentInstall } from "../../domain/agent.ts";
import { imageFor } from "../../domain/image.ts";
import {
  type FrozenRun,
  MAX_SESSIONS,
  RUN_FORMAT_VERSION,
  type RunInputs,
  type RunSettings,
  type SessionPlan,
  sessionId,
} from "../../domain/manifest.ts";
import { SCRIPTED_MODEL } from "../../domain/mode.ts";
import { SESSION_VARIABLES } from "../../domain/run-options.ts";
import type { FrozenPlugin, Suite } from "../../domain/suite.ts";
import { suiteDigest } from "../../domain/suite-digest.ts";
import { resolveUpstream, type Secrets } from "../../domain/upstream.ts";
import { freezePlugin } from "../../plugins/freeze.ts";
import type { Plugins } from "../../plugins/plugins.ts";
import { sessionCommand } from "../options/command-line.ts";
import { findProjectFile, withFiles } from "../options/project-file.ts";
import type { RunRequest } from "../options/request.ts";
import { budgetOf, limitsOf, requestForModel, storedOptionsOf } from "../options/request.ts";
import { type CassetteKey, cassetteFolders, cassettePath } from "./cassette-files.ts";
import { directSecrets, VENDOR_MODEL } from "./direct.ts";
import { guardSessions, guardWorkFolder, requireOutputFolder } from "./guards.ts";
import { planJudge } from "./plan-judge.ts";
import { planPrices } from "./plan-prices.ts";
import { planReplay, requireSoundReplayOptions } from "./plan-replay.ts";
import {
  pinImages,
  requireAgentsStart,
  requireFitMachine,
  requireToolchains,
} from "./readiness.ts";
import { requirePathUsed, selectAgents, selectSuites, shardOf } from "./select.ts";
import { completeTasks, requireAgentsFor, suitsAgent } from "./tasks.ts";

const DEFAULT_MODEL = "gpt-4.1-mini";
const DEFAULT_CONCURRENCY = 2;

export interface PlanContext {
  catalog: AgentCatalog;
  /** The built-in ones. */
  plugins: Plugins;
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** Already loaded, in place of those that the request selects. */
  suites?: Suite[];
  warn?(message: string): void;
}

export interface PlannedRun extends FrozenRun {
  secrets: Secrets;
}

/** Sorts by time, down to the millisecond. */
export function newRunId(now: Date): string {
  const [date, time, millis] = now.toISOString().replace(/[-:Z]/g, "").split(/[T.]/);
  return `${date}-${time}-${millis}${randomBytes(2).toString("hex")}`;
}

/** Gathers the inputs and secrets of a run while its sessions are planned. */
class Planner {
  readonly inputs: RunInputs = {
    formatVersion: RUN_FORMAT_VERSION,
    suites: {},
    agents: {},
    upstreams: {},
    cassettes: {},
  };
  readonly secrets: Record<string, string> = {};
  readonly sessions: SessionPlan[] = [];

  constructor(
    private readonly request: RunRequest,
    private readonly context: PlanContext,
    private readonly settings: RunSettings,
  ) {}

  add(suite: Suite, agent: AgentInstall, wantedModel: string | undefined, repeat: number): void {
    const { request, context } = this;
    const mode = request.mode ?? "live";
    if (!suitsAgent(suite, agent)) return;
    if (agent.direct) {
      Object.assign(this.secrets, directSecrets(agent, request, context.env));
      // It takes no model, so several do not multiply its sessions.
      if (wantedModel !== request.models?.[0]) return;
    }
    this.inputs.suites[suite.id] = suite;
    this.inputs.agents[agent.id] = agent;
    const replies = this.repliesFor(suite, agent, wantedModel, repeat);
    const { model } = replies;
    const upstream = this.inputs.upstreams[model];
    const key = { suite: suite.id, agent: agent.id, model, repeat };
    const session: SessionPlan = {
      id: sessionId(this.sessions.length + 1, suite.id, agent.id),
      ...key,
      ...replies,
      suiteDigest: suiteDigest(suite),
      kind: suite.kind,
      drill: suite.drill,
      totalTurns: suite.turns.length,
      agentVersion: agent.version,
      image: this.settings.images?.[imageFor(suite, this.settings) ?? ""]?.digest,
      mode,
      recordTo: request.record
        ? cassettePath(resolve(context.cwd, request.cassettes ?? "recordings"), key)
        : undefined,
      upstreamType: upstream?.type,
      service: upstream && serviceAt(new URL(upstream.url).hostname)?.id,
      reproduce: "",
    };
    session.judge = planJudge(request, session, this, context);
    session.reproduce =
      this.reproducingCommand(session, suite, agent) + this.repeatFlag(key, replies.cassette);
    this.sessions.push(session);
  }

  private repliesFor(
    suite: Suite,
    agent: AgentInstall,
    wanted: string | undefined,
    repeat: number,
  ): Pick<SessionPlan, "model" | "cassette" | "rerecord"> {
    const { request, context, inputs } = this;
    const live = (model: string | undefined): string => this.live(suite, agent, model);
    if (request.mode === "scripted") return { model: this.scripted(suite) };
    if (request.mode !== "replay") return { model: live(wanted) };
    return planReplay(request, {
      suite,
      agent,
      wanted,
      repeat,
      cwd: context.cwd,
      cassettes: inputs.cassettes,
      live,
    });
  }

  private reproducingCommand(
    { mode, model, judge }: SessionPlan,
    suite: Suite,
    agent: AgentInstall,
  ): string {
    const upstream = this.inputs.upstreams[model];
    // A replayed judge reaches no service. A live one of a replay is only ever asked in order to record it.
    const judgeUpstream = mode === "replay" ? undefined : judge?.upstream;
    const request = requestForModel(this.request, upstream ? model : judge?.model);
    const baseUrl = (upstream ?? judgeUpstream)?.url;
    // Flags name one service. A judge with another is left out, since its ratings never change a verdict.
    const judgeIsElsewhere = judgeUpstream !== undefined && judgeUpstream.url !== baseUrl;
    const reachable = judgeIsElsewhere ? { ...request, judge: undefined } : request;
    return sessionCommand(reachable, { suite, agent, mode, model, baseUrl });
  }

  /** A later repeat may have a cassette of its own, which only as many repeats reach. */
  private repeatFlag(
    { suite, agent, model, repeat }: CassetteKey,
    cassette: string | undefined,
  ): string {
    if (cassette === undefined) return "";
    const first = this.sessions.find(
      (one) => one.suite === suite && one.agent === agent && one.model === model,
    );
    return first && first.cassette !== cassette ? ` --repeat ${repeat + 1}` : "";
  }

  private scripted(suite: Suite): string {
    if (suite.script) return SCRIPTED_MODEL;
    // Flags make a task, so there is no file to add a script to.
    const fix = suite.flags
      ? "Use --mode live."
      : 'Name a script file under "script" in the suite, or use --mode live.';
    throw new InputError(`${suite.id} has no script.`, fix);
  }

  private live(suite: Suite, agent: AgentInstall, wanted: string | undefined): string {
    const { request, context } = this;
    if (agent.direct) return VENDOR_MODEL;
    const model = wanted ?? suite.model ?? (context.env.E2E_MODEL || DEFAULT_MODEL);
    const offline = sessionCommand(
      { ...request, judge: undefined },
      { suite, agent, mode: suite.script ? "scripted" : "replay" },
    );
    const { upstream, secrets } = resolveUpstream(
      requestForModel(request, model),
      context.env,
      offline,
    );
    this.inputs.upstreams[model] = upstream;
    Object.assign(this.secrets, secrets);
    return model;
  }
}

function settingsFor(
  request: RunRequest,
  read: readonly (Suite | FrozenPlugin)[],
  { env, cwd }: PlanContext,
): RunSettings {
  const out = request.out === undefined ? undefined : resolve(cwd, request.out);
  const workdir = env.E2E_WORKDIR ? resolve(cwd, env.E2E_WORKDIR) : undefined;
  const hidden = [
    stateHome(env),
    shipped("suites"),
    shipped("recordings"),
    resolve(cwd, "recordings"),
    ...cassetteFolders(request.cassettes, cwd),
    ...read.flatMap(({ sources }) => sources),
    ...[out, workdir].filter((folder) => folder !== undefined),
  ];
  return {
    ...storedOptionsOf(request),
    strict: request.strict ?? false,
    allowUnverified: request.allowUnverified ?? false,
    concurrency: request.concurrency ?? DEFAULT_CONCURRENCY,
    sandbox: request.sandbox ?? DEFAULT_SANDBOX,
    budget: budgetOf(request),
    workdir,
    limits: limitsOf(request),
    environment: toolchainEnvironment(env),
    hidden: [...new Set(hidden)],
    out,
  };
}

function sessionVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  const set = SESSION_VARIABLES.filter((name) => env[name]);
  return Object.fromEntries(set.map((name) => [name, `${env[name]}`]));
}

/** Validates a request and freezes all that it needs. Throws InputError before anything is started or spent. */
export async function planRun(flags: RunRequest, context: PlanContext): Promise<PlannedRun> {
  const { catalog, env, cwd } = context;
  // A session's command spells out what it took from the project's file, and must not take the rest.
  const ignoreProject = findProjectFile(cwd) !== undefined;
  const request = { ...withFiles(flags), ignoreProject, variables: sessionVariables(env) };
  const sandboxChoice = chooseSandboxEarly(request, env);
  const own = (request.plugins ?? []).map((path) => freezePlugin(resolve(cwd, path)));
  const plugins = context.plugins.with(own);
  const selected = context.suites ?? selectSuites(request, plugins);
  // A name means one thing in the whole of a run.
  plugins.with(selected.flatMap((suite) => suite.plugins ?? []));
  const suites = await completeTasks(selected, request, context);
  // A drill's hard spot lies in its script.
  if (suites.length > 0 && suites.every(({ kind }) => kind === "drill"))
    request.mode ??= "scripted";
  const agents = await selectAgents(request, catalog, { path: request.agentPath, env, cwd });
  requirePathUsed(flags.agentPath, agents.found);
  requireAgentsFor(suites, agents.found, request);
  requireSoundReplayOptions(request, suites);
  const settings = settingsFor(request, [...suites, ...plugins.frozen], context);
  if (settings.out !== undefined) requireOutputFolder("--out", settings.out);
  if (request.record) {
    requireOutputFolder("--cassettes", resolve(cwd, request.cassettes ?? "recordings"));
  }
  const models =
    request.models?.length && request.mode !== "scripted"
      ? [...new Set(request.models)]
      : [undefined];
  const repeats = request.repeat ?? 1;
  if (suites.length * agents.found.length * models.length * repeats > MAX_SESSIONS) {
    throw new InputError(
      `A run holds at most ${MAX_SESSIONS} sessions.`,
      "Lower --repeat, or split the run.",
    );
  }

  settings.images = await pinImages(suites, settings);
  const image = settings.images?.[request.image ?? ""]?.reference;
  const planner = new Planner({ ...request, image }, context, settings);
  // Repeats go outermost, so that a run cut short has tried everything equally often.
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const suite of suites) {
      for (const agent of agents.found) {
        for (const model of models) planner.add(suite, agent, model, repeat);
      }
    }
  }
  const sessions = shardOf(planner.sessions, request.shard);
  if (!request.runsElsewhere) await guardSessions(sessions, planner.inputs, settings);
  if (!request.runsElsewhere) await requireToolchains(suites, settings);
  const priceWarnings = await planPrices(request, planner);
  for (const warning of priceWarnings) context.warn?.(warning);
  const sandbox = await sandboxChoice;
  const warning = guardWorkFolder(
    settings.workdir ?? join(stateHome(env), "runs"),
    sandbox.kind,
    env,
  );
  if (warning !== undefined) context.warn?.(warning);
  for (const agent of request.dryRun ? [] : agents.found) {
    agent.version = (await catalog.prepare(agent)) ?? agent.version;
    for (const plan of planner.sessions)
      if (plan.agent === agent.id) plan.agentVersion = agent.version;
  }
  if (!request.dryRun && !request.runsElsewhere) {
    await requireAgentsStart(suites, agents.found, settings);
    await requireFitMachine(sessions, suites, settings, plugins, context.warn);
  }

  const now = new Date();
  const { inputs, secrets } = planner;
  if (own.length > 0) inputs.plugins = own;
  inputs.secretNames = Object.keys(secrets);
  const head = {
    formatVersion: RUN_FORMAT_VERSION,
    id: newRunId(now),
    createdAt: now.toISOString(),
  };
  return {
    manifest: { ...head, settings, sessions, missingAgents: agents.missing },
    inputs,
    secrets,
  };
}
