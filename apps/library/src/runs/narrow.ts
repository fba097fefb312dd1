/** Narrows or orders a run by what failed before: `--failed`, `--watch` and `--debug`. */
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { agentCatalog } from "@dhelix-e2e/agents";
import { defined, InputError, unique } from "@dhelix-e2e/base";
import {
  type AgentCatalog,
  type AgentInstall,
  type Asked,
  type FrozenRun,
  OPTION_ROWS,
  type SessionPlan,
  shownExtras,
  splitExtras,
  WITHHELD,
  withoutSecrets,
} from "@dhelix-e2e/core";
import {
  overlay,
  type PlannedRun,
  type RunRequest,
  selectAgents,
  withFiles,
} from "@dhelix-e2e/core/run";
import { absoluteImage } from "@dhelix-e2e/sandbox";
import { built } from "./build.ts";
import { type Failure, FailureFile, keyOf } from "./failures.ts";
import { type PlanHooks, planRequest } from "./plan.ts";
import { trialOf } from "./remember.ts";

export interface LoopOptions {
  /** Only what is still failing. */
  failed?: boolean;
  /** What is still failing comes first. */
  watch?: boolean;
}

/** No error: `--failed` has nothing left to do. */
export class NothingFailed extends Error {}

/** What the failures bring themselves, and what a later command should not do unasked. */
const NOT_TAKEN_OVER = ["mode", "models", "record", "ignoreProject"];

/** The flags that bear on a verdict, with no secret, and with paths that hold in any folder. */
function optionsOf(flags: RunRequest): RunRequest {
  const rows = OPTION_ROWS.filter(
    ([name, { picks, reproduced }]) =>
      name === "planFile" || !(picks || reproduced === "never" || NOT_TAKEN_OVER.includes(name)),
  );
  const given: RunRequest = Object.fromEntries(rows.map(([name]) => [name, flags[name]]));
  const { planFile, cassettes, plugins, image, baseUrl } = given;
  return defined({
    ...given,
    ...shownExtras(splitExtras(flags, process.env).extras),
    planFile: planFile && resolve(planFile),
    cassettes: cassettes && resolve(cassettes),
    plugins: plugins?.map((path) => resolve(path)),
    image: image && absoluteImage(image, process.cwd()),
    baseUrl: baseUrl && withoutSecrets(baseUrl),
  });
}

const here = (command: Asked["command"]): Omit<Asked, "options"> => ({
  command,
  cwd: process.cwd(),
});

export const askedBy = (command: Asked["command"], flags: RunRequest): Asked => ({
  ...here(command),
  options: optionsOf(flags),
});

/** A suite whose file is gone can fail no more. */
const stillExists = ({ picks }: Failure): boolean =>
  (picks?.suites ?? []).every((selector) => !isAbsolute(selector) || existsSync(selector));

/** In one mode, which by default is that of the last run, so that an old live failure is never paid for by surprise. */
export function failuresOf(
  command: Asked["command"],
  agents: readonly AgentInstall[],
  mode?: Failure["mode"],
): Failure[] | undefined {
  const files = agents.flatMap((agent) => new FailureFile(here(command), agent).read() ?? []);
  const wanted = mode ?? files[0]?.mode;
  const failures = files.flatMap((file) => file.failures).filter((one) => one.mode === wanted);
  return files.length === 0 ? undefined : failures.filter(stillExists);
}

/** Looks for each agent once, since that hashes its build. */
function onceCatalog(): AgentCatalog {
  const searches = new Map<string, ReturnType<AgentCatalog["find"]>>();
  return {
    ...agentCatalog,
    find(selector, search) {
      const key = JSON.stringify([selector, search.path, search.credentials]);
      const found = searches.get(key) ?? agentCatalog.find(selector, search);
      searches.set(key, found);
      return found;
    },
  };
}

/**
 * Builds the agent, and gives its failures, with the options of the newest behind the flags. Throws InputError, or
 * NothingFailed.
 */
export async function recall(
  command: Asked["command"],
  given: RunRequest,
  hooks: PlanHooks,
): Promise<{ request: RunRequest; failures: Failure[]; catalog: AgentCatalog }> {
  const flags = await built(given, hooks);
  const shell = { env: process.env, cwd: process.cwd() };
  const catalog = onceCatalog();
  const { found } = await selectAgents(withFiles(flags), catalog, shell);
  const who = found.map(({ id }) => id).join(" or ");
  const failures = failuresOf(command, found, flags.mode);
  if (!failures) {
    throw new InputError(
      `There is no earlier ${command} of ${who} in this project.`,
      "Leave out --failed the first time, or name the agent as you did then.",
    );
  }
  const [newest] = failures;
  if (!newest) throw new NothingFailed(`Nothing failed in the last ${command} of ${who}.`);
  const { options } = newest;
  if (!flags.agentArgs && options.agentArgs?.some((word) => word.endsWith(WITHHELD))) {
    throw new InputError(
      `The last ${command} gave the agent a secret argument, which was not stored.`,
      "Give its --agent-arg flags again.",
    );
  }
  const request = { ...overlay(options, flags), env: overlay(options.env, flags.env) };
  return { request, failures, catalog };
}

/** What selects the suites of these failures. */
export function picksOf(failures: readonly Failure[]): RunRequest {
  const picks = failures.flatMap((one) => one.picks ?? []);
  const suites = unique(picks.flatMap((one) => one.suites ?? []));
  return Object.assign({}, ...picks.toReversed(), { suites });
}

/** A session of one case goes by that case. */
export function nameOf({ suite, drill }: SessionPlan): string {
  const [only, other] = drill?.cases ?? [];
  return other === undefined ? (only ?? suite) : suite;
}

export function isAmong(failures: readonly Failure[]): (plan: SessionPlan) => boolean {
  const keys = new Set(failures.map(keyOf));
  return (plan) => keys.has(keyOf(trialOf(plan, nameOf(plan))));
}

export function putFirst({ manifest }: FrozenRun, isFirst: (plan: SessionPlan) => boolean): void {
  manifest.sessions.sort((a, b) => Number(isFirst(b)) - Number(isFirst(a)));
}

/** Throws if none is left: NothingFailed where the user's own selection explains that, and otherwise InputError. */
export function keepOnly(
  { manifest }: FrozenRun,
  isKept: (plan: SessionPlan) => boolean,
  hasSelection: boolean,
): void {
  manifest.sessions = manifest.sessions.filter(isKept);
  if (manifest.sessions.length > 0) return;
  if (hasSelection) throw new NothingFailed("Nothing that is selected failed.");
  throw new InputError(
    "What failed before cannot be tried again: its suite has another id now, or the agent can no longer take it.",
    "Leave out --failed.",
  );
}

/** Of several failures, `--debug` takes the first. Throws InputError for any other run of several sessions. */
export function narrowToDebug({ manifest }: FrozenRun, { failed }: LoopOptions): void {
  const { sessions, settings } = manifest;
  if (!settings.debug) return;
  if (failed) sessions.splice(1);
  if (sessions.length === 1) return;
  throw new InputError(
    `--debug runs one session, and ${sessions.length} are selected.`,
    "Name one suite, drill or case for one agent, or add --failed to take the first failure.",
  );
}

async function planFailed(flags: RunRequest, hooks: PlanHooks): Promise<PlannedRun> {
  const { request, failures, catalog } = await recall("run", flags, hooks);
  const namesSuites = OPTION_ROWS.some(([name, { picks }]) => picks === "suites" && flags[name]);
  const narrowed = {
    ...request,
    ...(!namesSuites && picksOf(failures)),
    mode: failures[0]?.mode,
    models: flags.models ?? unique(failures.map(({ model }) => model)),
    repeat: flags.repeat ?? 1 + Math.max(...failures.map(({ repeat }) => repeat)),
  };
  const run = await planRequest(narrowed, { ...hooks, catalog });
  run.manifest.asked = askedBy("run", request);
  // --repeat asks for each failure so many times, whichever of its repeats failed.
  const asFirst = <One extends { repeat: number }>(one: One): One =>
    flags.repeat === undefined ? one : { ...one, repeat: 0 };
  const hasFailed = isAmong(failures.map(asFirst));
  // Another version of the agent goes by another name.
  const isKept = (plan: SessionPlan): boolean =>
    hasFailed(asFirst({ ...plan, agent: run.inputs.agents[plan.agent]?.id ?? plan.agent }));
  keepOnly(run, isKept, namesSuites || (flags.shard ?? flags.models) !== undefined);
  return run;
}

/** Plans `run`, so that its failures are remembered. Throws InputError, or NothingFailed. */
export async function planInLoop(
  flags: RunRequest,
  options: LoopOptions,
  hooks: PlanHooks,
): Promise<PlannedRun> {
  const run = await (options.failed ? planFailed : planRequest)(flags, hooks);
  run.manifest.asked ??= askedBy("run", flags);
  if (options.watch) {
    const agents = Object.values(run.inputs.agents);
    putFirst(run, isAmong(failuresOf("run", agents, run.manifest.sessions[0]?.mode) ?? []));
  }
  narrowToDebug(run, options);
  return run;
}
