/** The defaults behind a request: those of its plan file, and behind them those of the project's file. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { type JsonObject, mapValues, pick, unique } from "@dhelix-e2e/base";
import {
  expandHome,
  findYamlFile,
  milliseconds,
  readDataFile,
  validateValue,
} from "@dhelix-e2e/base/input";
import { absoluteImage } from "@dhelix-e2e/sandbox";
import { isDefaultAgent } from "../../domain/agent.ts";
import { OPTION_ROWS, type RunOption, type RunOptionName } from "../../domain/run-options.ts";
import type { UpstreamRequest } from "../../domain/upstream.ts";
import { isShippedId } from "../../suite/catalog.ts";
import { isFolder } from "../../suite/discover.ts";
import { planFileSchema, type ValidPlan } from "./plan-schema.ts";
import { overlay, type RunRequest } from "./request.ts";

/** Takes `./a`, `a/b`, `a*`, `.` and `a.yaml`; leaves `node-cli`. */
const FILE_NOT_ID = /[/\\*?]|^\.\.?$|\.(ya?ml|jsonl?)$/i;
const URL_SCHEME = /^\w+:\/\//;

const holdsSuites = (name: string, folder: string): boolean =>
  !isShippedId(name) && isFolder(join(folder, name));

function locatePath(given: string, { path, picks }: RunOption, folder: string): string {
  const isId = !FILE_NOT_ID.test(given) && !(picks === "suites" && holdsSuites(given, folder));
  if (path === "or-id" && isId) return given;
  if (path === "or-url" && URL_SCHEME.test(given)) return given;
  if (path === "in-image") return absoluteImage(given, folder);
  if (path === "after-name")
    return given.replace(/(?<==).+/, (image) => absoluteImage(image, folder));
  const expanded = expandHome(given);
  return isAbsolute(expanded) ? expanded : join(folder, given);
}

function readValue(written: unknown, option: RunOption, folder: string): unknown {
  if (option.value === "duration") return milliseconds(String(written));
  if (option.path === undefined) return written;
  const locate = (given: unknown): string => locatePath(String(given), option, folder);
  return Array.isArray(written) ? written.map(locate) : locate(written);
}

/** Relative paths in the plan start from `folder`. */
function requestOf({ models, limits, ...topLevel }: ValidPlan, folder: string): RunRequest {
  const written: JsonObject = { ...topLevel, ...limits };
  const given = OPTION_ROWS.filter(([name]) => written[name] !== undefined);
  const request: RunRequest = Object.fromEntries(
    given.map(([name, option]) => [name, readValue(written[name], option, folder)]),
  );
  for (const { name, price, ...endpoint } of models ?? []) {
    request.models = [...(request.models ?? []), name];
    request.endpoints = { ...request.endpoints, [name]: endpoint };
    if (price) request.prices = { ...request.prices, [name]: price };
  }
  return request;
}

/** The request that a program's options make. Throws InputError. */
export function requestFromOptions(options: unknown): RunRequest {
  return requestOf(validateValue(options, "options", planFileSchema()), ".");
}

const originOf = (url = ""): string => (URL.canParse(url) ? new URL(url).origin : url);

/** A file names a key for the service that it names, so the key does not follow a run to another. */
function withoutKeys(defaults: RunRequest): RunRequest {
  const noKey = { apiKeyEnv: undefined, apiKeyHeader: undefined };
  const keyless = (own: UpstreamRequest) =>
    own.baseUrl === undefined ? { ...own, ...noKey } : own;
  const endpoints = defaults.endpoints && mapValues(defaults.endpoints, keyless);
  return { ...defaults, ...noKey, endpoints };
}

/** `flags` outrank `defaults`. One that picks suites or agents replaces all of those. */
function withDefaults(flags: RunRequest, defaults: RunRequest): RunRequest {
  const picked = new Set(
    OPTION_ROWS.flatMap(([name, { picks }]) => (picks && flags[name] !== undefined ? picks : [])),
  );
  const isElsewhere =
    flags.baseUrl !== undefined && originOf(flags.baseUrl) !== originOf(defaults.baseUrl);
  const kept = isElsewhere ? withoutKeys(defaults) : { ...defaults };
  for (const [name, { picks }] of OPTION_ROWS) if (picks && picked.has(picks)) delete kept[name];
  // As a flag, --repo adds its task to the plan's suites. In the plan, it is one of them.
  if (picked.has("suites")) delete kept.repo;
  if (flags.strict) delete kept.strictOn;
  // A flag that adds a plug-in must not switch off the rules of another.
  const plugins = unique([...(defaults.plugins ?? []), ...(flags.plugins ?? [])]);
  const prices = overlay(defaults.prices, flags.prices);
  const merged = { ...overlay(kept, flags), prices, env: overlay(defaults.env, flags.env) };
  return plugins.length > 0 ? { ...merged, plugins } : merged;
}

function readPlanFile(path: string): RunRequest {
  return requestOf(readDataFile(path, planFileSchema()), dirname(path));
}

/** What a command that brings its own suites and replies still takes from the project. */
const AGENT_OPTIONS: readonly RunOptionName[] = [
  "agents",
  "harnesses",
  "agentPath",
  "agentEnv",
  "build",
  "env",
  "agentArgs",
  "sandbox",
  "network",
  "allowPorts",
  "image",
  "memory",
  "disk",
  "processes",
  "concurrency",
  "plugins",
];

/** From `folder` up to the top of its repository. Undefined when it is in none. */
function foldersInRepository(folder: string): string[] | undefined {
  if (existsSync(join(folder, ".git"))) return [folder];
  const above = dirname(folder) === folder ? undefined : foldersInRepository(dirname(folder));
  return above && [folder, ...above];
}

/** The nearest project file, relative to `cwd`. One outside the repository may be someone else's, and is never read. */
export function findProjectFile(cwd: string): string | undefined {
  for (const folder of foldersInRepository(cwd) ?? [cwd]) {
    const found = findYamlFile(folder, "dhelix-e2e");
    if (found) return relative(cwd, found);
  }
  return undefined;
}

function agentsOf({ agents = [], harnesses = [] }: RunRequest): string[] {
  return [...agents, ...harnesses];
}

/** These are about the project's agent, and would be wrong for any other. */
const OF_OWN_AGENT = ["agentPath", "agentEnv", "build", "env", "agentArgs"] as const;

function keepsAgent(request: RunRequest, project: RunRequest): boolean {
  const wanted = agentsOf(request);
  const own = agentsOf(project);
  const isOwn = (agent: string): boolean =>
    own.length === 0 || own.some(isDefaultAgent)
      ? isDefaultAgent(agent) || agent === "all"
      : own.includes(agent);
  return wanted.length === 0 || wanted.some(isOwn);
}

/** The request with the defaults of its project file, if it has one, filled in. */
function withProjectFile(request: RunRequest): RunRequest {
  if (request.project === undefined) return request;
  const { file, scope } = request.project;
  const project = readPlanFile(file);
  if (!keepsAgent(request, project)) for (const name of OF_OWN_AGENT) delete project[name];
  if (scope === "agent") return withDefaults(request, pick({ ...project }, AGENT_OPTIONS));
  // Drills bring their own replies.
  if (request.drills !== undefined) delete project.mode;
  // A command that is run in a subfolder uses the same recordings as one that is run at the top.
  const recordings = join(dirname(file), "recordings");
  if (dirname(file) !== "." && (request.record || project.record || existsSync(recordings))) {
    project.cassettes ??= recordings;
  }
  return withDefaults(request, project);
}

/** The request with its plan and its project's file filled in, so that it names neither any more. Throws InputError. */
export function withFiles(flags: RunRequest): RunRequest {
  const { planFile } = flags;
  const planned = planFile === undefined ? flags : withDefaults(flags, readPlanFile(planFile));
  return { ...withProjectFile(planned), planFile: undefined, project: undefined };
}
