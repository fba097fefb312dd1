import { randomBytes } from "node:crypto";
import { dirname, join, resolve } from "node:path";
import { InputError, pick, shipped, stateHome, unique } from "@dhelix-e2e/base";
import { unknownName } from "@dhelix-e2e/base/input";
import { DRIFT_KINDS } from "@dhelix-e2e/fixtures/replay";
import { chooseSandboxEarly, DEFAULT_SANDBOX, toolchainEnvironment } from "@dhelix-e2e/sandbox";
import type { AgentCatalog } from "../../domain/agent.ts";
import { splitExtras } from "../../domain/extras.ts";
import {
  type FrozenRun,
  MAX_SESSIONS,
  RUN_FORMAT_VERSION,
  type RunSettings,
} from "../../domain/manifest.ts";
import { volatileRuleProblem } from "../../domain/replay-fields.ts";
import { OPTION_ROWS, SESSION_VARIABLES } from "../../domain/run-options.ts";
import type { FrozenPlugin, Suite } from "../../domain/suite.ts";
import type { Secrets } from "../../domain/upstream.ts";
import { freezePlugin } from "../../plugins/freeze.ts";
import type { Plugins } from "../../plugins/plugins.ts";
import { findProjectFile, withFiles } from "../options/plan-file.ts";
import { budgetOf, goesLive, type RunRequest, type Shell } from "../options/request.ts";
import { requireLabel } from "../store/references.ts";
import { cassetteFolders, recordingFolder } from "./cassette-files.ts";
import { pinBases, taskSecrets, withPlayableTasks } from "./harbor-tasks.ts";
import { planPrices } from "./plan-prices.ts";
import {
  guardSessions,
  guardWorkFolder,
  pinImages,
  requireAgentsStart,
  requireFitMachine,
  requireOutputFolder,
  requireToolchains,
} from "./readiness.ts";
import {
  requireAgentsFor,
  requirePathUsed,
  selectAgents,
  selectSuites,
  shardOf,
  suitsAgent,
} from "./select.ts";
import { Planner } from "./sessions.ts";
import { completeTasks } from "./tasks.ts";
import {
  type BuiltVersion,
  findVersions,
  hiddenInVersions,
  inTurn,
  type NamedAgent,
  refsOf,
} from "./versions.ts";

const DEFAULT_CONCURRENCY = 2;

interface PlanContext extends Shell {
  catalog: AgentCatalog;
  /** The built-in ones. */
  plugins: Plugins;
  /** Already loaded, in place of those that the request selects. */
  suites?: Suite[];
  warn?(message: string): void;
  /** Checks out and builds the agent at each of these git refs. */
  buildVersions?(request: RunRequest, refs: readonly string[]): Promise<BuiltVersion[]>;
}

export interface PlannedRun extends FrozenRun {
  secrets: Secrets;
}

/** Sorts by time, down to the millisecond. */
export function newRunId(now: Date): string {
  const [date, time, millis] = now.toISOString().replace(/[-:Z]/g, "").split(/[T.]/);
  return `${date}-${time}-${millis}${randomBytes(2).toString("hex")}`;
}

function requireSoundReplayOptions(request: RunRequest, suites: readonly Suite[]): void {
  const { mode, record, liveFromTurn, replayModel, volatile } = request;
  if (mode !== "replay" && (goesLive(request) || replayModel !== undefined)) {
    throw new InputError(
      "--live-from-turn, --live-on-divergence and --replay-model start from a cassette.",
      "Add --mode replay.",
    );
  }
  if (replayModel !== undefined && (request.models ?? []).length > 0 && !goesLive(request)) {
    throw new InputError(
      "--replay-model picks the cassette, and nothing goes live, so --model would not be used.",
      "Drop one of them, or add --live-from-turn or --live-on-divergence.",
    );
  }
  if (mode === "replay" && record && !goesLive(request)) {
    const fix =
      "Use --mode live or --mode scripted, or add --live-from-turn or --live-on-divergence.";
    throw new InputError("A replay has no new replies to record.", fix);
  }
  const short = suites.find(
    ({ turns, unsupported }) => !unsupported && turns.length <= (liveFromTurn ?? -1),
  );
  if (short) {
    throw new InputError(
      `${short.id} has no turn ${liveFromTurn}.`,
      `Give --live-from-turn 0 to ${short.turns.length - 1}.`,
    );
  }
  const kinds = [...DRIFT_KINDS, "none"];
  const unknownKind = request.strictOn?.find((kind) => !kinds.includes(kind));
  if (unknownKind !== undefined) throw unknownName("kind of drift", unknownKind, kinds);
  for (const pattern of volatile ?? []) {
    const problem = volatileRuleProblem(pattern);
    if (problem) {
      const fix = String.raw`Write it like --volatile 'build #\d+'.`;
      throw new InputError(`--volatile ${pattern} ${problem}.`, fix);
    }
  }
}

function settingsFor(
  request: RunRequest,
  read: readonly (Suite | FrozenPlugin)[],
  { env, cwd }: Shell,
): RunSettings {
  const out = request.out === undefined ? undefined : resolve(cwd, request.out);
  const workdir = env.E2E_WORKDIR ? resolve(cwd, env.E2E_WORKDIR) : undefined;
  const hidden = [
    stateHome(env),
    shipped("suites"),
    shipped("recordings"),
    resolve(cwd, "recordings"),
    ...cassetteFolders(request.cassettes, cwd),
    ...(request.cassetteFile === undefined ? [] : [request.cassetteFile]),
    ...read.flatMap(({ sources }) => sources),
    ...[out, workdir].filter((folder) => folder !== undefined),
  ];
  const stored = OPTION_ROWS.filter(([, option]) => option.stored).map(([name]) => name);
  return {
    ...pick({ ...request }, stored),
    strict: request.strict ?? false,
    allowUnverified: request.allowUnverified ?? false,
    concurrency: request.concurrency ?? DEFAULT_CONCURRENCY,
    sandbox: request.sandbox ?? DEFAULT_SANDBOX,
    budget: budgetOf(request),
    debug: request.debug,
    workdir,
    limits: {
      maxExchanges: request.maxExchanges,
      turnTimeoutMs: request.turnTimeout,
      commandTimeoutMs: request.commandTimeout,
      sessionTimeoutMs: request.sessionTimeout,
    },
    environment: toolchainEnvironment(env),
    hidden: unique(hidden),
    out,
  };
}

function sessionVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  const set = SESSION_VARIABLES.filter((name) => env[name]);
  return Object.fromEntries(set.map((name) => [name, `${env[name]}`]));
}

/** Validates a request and freezes all that it needs. Throws InputError before anything is started or spent. */
export async function planRun(flags: RunRequest, context: PlanContext): Promise<PlannedRun> {
  const { catalog, env, cwd, warn = () => undefined } = context;
  // A session's command spells out what it took from the project's file, and must not take the rest.
  const ignoreProject = findProjectFile(cwd) !== undefined;
  const request = { ...withFiles(flags), ignoreProject, variables: sessionVariables(env) };
  if (request.label !== undefined) requireLabel(request.label);
  const sandboxChoice = chooseSandboxEarly(request, env);
  const own = (request.plugins ?? []).map((path) => freezePlugin(resolve(cwd, path)));
  const plugins = context.plugins.with(own);
  const selected = context.suites ?? selectSuites(request, plugins);
  // A name means one thing in the whole of a run.
  plugins.with(selected.flatMap((suite) => suite.plugins ?? []));
  const suites = withPlayableTasks(await completeTasks(selected, request, context), request);
  // A drill's hard spot lies in its script.
  if (suites.length > 0 && suites.every(({ kind }) => kind === "drill"))
    request.mode ??= "scripted";
  const refs = refsOf(request);
  const built = (refs.length > 0 && (await context.buildVersions?.(request, refs))) || [];
  const versions = await findVersions(built, catalog, context);
  const agents =
    versions.length > 0
      ? { found: versions.map(({ agent }) => agent), missing: [] }
      : await selectAgents(request, catalog, context);
  // The versions of one agent take their turns side by side.
  const lineups: NamedAgent[][] =
    versions.length > 0 ? [versions] : agents.found.map((agent) => [{ name: agent.id, agent }]);
  requirePathUsed(flags.agentPath, agents.found);
  const given = splitExtras(request, env);
  for (const agent of agents.found) agent.extras = given.extras;
  requireAgentsFor(suites, agents.found, request);
  requireSoundReplayOptions(request, suites);
  const settings = settingsFor(request, [...suites, ...plugins.frozen], context);
  settings.hidden = hiddenInVersions(settings.hidden, built);
  if (settings.out !== undefined) requireOutputFolder("--out", settings.out);
  if (request.record) {
    const { cassetteFile, cassettes } = request;
    if (cassetteFile) requireOutputFolder("cassette", dirname(cassetteFile));
    else requireOutputFolder("--cassettes", recordingFolder(cassettes, cwd));
  }
  const models =
    request.models?.length && request.mode !== "scripted" ? unique(request.models) : [undefined];
  const repeats = request.repeat ?? 1;
  if (suites.length * agents.found.length * models.length * repeats > MAX_SESSIONS) {
    throw new InputError(
      `A run holds at most ${MAX_SESSIONS} sessions.`,
      "Lower --repeat, or split the run.",
    );
  }

  settings.images = await pinImages(suites, settings);
  settings.baseImages = await pinBases(suites, request, settings);
  const image = settings.images?.[request.image ?? ""]?.reference;
  const planner = new Planner({ ...request, image }, context, settings);
  // Repeats go outermost, so that a run cut short has tried everything equally often.
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const suite of suites) {
      for (const lineup of lineups) {
        const suited = inTurn(lineup, repeat).filter(({ agent }) => suitsAgent(suite, agent));
        for (const model of models) {
          for (const { name, agent } of suited) planner.add({ suite, agent, name, model, repeat });
        }
      }
    }
  }
  planner.requireSomeCassette();
  Object.assign(planner.secrets, taskSecrets(request, env));
  const sessions = shardOf(planner.sessions, request.shard);
  if (!request.runsElsewhere) await guardSessions(sessions, planner.inputs, settings);
  if (!request.runsElsewhere) await requireToolchains(suites, settings);
  for (const warning of await planPrices(request, planner)) warn(warning);
  const workFolder = settings.workdir ?? join(stateHome(env), "runs");
  guardWorkFolder(workFolder, (await sandboxChoice).kind, env, warn);
  for (const { name, agent } of request.dryRun ? [] : lineups.flat()) {
    agent.version = (await catalog.prepare(agent)) ?? agent.version;
    for (const plan of planner.sessions) if (plan.agent === name) plan.agentVersion = agent.version;
  }
  if (!request.dryRun && !request.runsElsewhere) {
    await requireAgentsStart(suites, agents.found, settings);
    await requireFitMachine(sessions, suites, settings, plugins, warn);
  }

  const now = new Date();
  const { inputs } = planner;
  const secrets = { ...given.secrets, ...planner.secrets };
  if (own.length > 0) inputs.plugins = own;
  inputs.secretNames = Object.keys(secrets);
  const head = { id: newRunId(now), createdAt: now.toISOString(), label: request.label };
  const manifest = {
    formatVersion: RUN_FORMAT_VERSION,
    ...head,
    versions: versions.length > 0 ? versions.map(({ version }) => version) : undefined,
    settings,
    sessions,
    missingAgents: agents.missing,
  };
  return { manifest, inputs, secrets };
}
