import { dirname, isAbsolute, join } from "node:path";
import type { JsonObject } from "@dhelix-e2e/base";
import { expandHome, milliseconds, readDataFile, validateValue } from "@dhelix-e2e/base/input";
import { absoluteImage } from "@dhelix-e2e/sandbox";
import type { RunOption } from "../../domain/run-option.ts";
import { OPTION_ROWS } from "../../domain/run-options.ts";
import { planFileSchema, type ValidPlan } from "./plan-schema.ts";
import { overlay, type RunRequest } from "./request.ts";

/** Takes `./a`, `a/b` and `a.yaml`; leaves `node-cli`. */
const FILE_NOT_ID = /[/\\]|\.(ya?ml|jsonl?)$/i;
const URL_SCHEME = /^\w+:\/\//;

function locatePath(given: string, { path }: RunOption, folder: string): string {
  if (path === "or-id" && !FILE_NOT_ID.test(given)) return given;
  if (path === "or-url" && URL_SCHEME.test(given)) return given;
  if (path === "in-image") return absoluteImage(given, folder);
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
  return requestOf(validateValue(options, "options", planFileSchema), ".");
}

const originOf = (url = ""): string => (URL.canParse(url) ? new URL(url).origin : url);

/** A file names a key for the service that it names, so the key does not follow a run to another. */
function withoutKeys(defaults: RunRequest): RunRequest {
  const noKey = { apiKeyEnv: undefined, apiKeyHeader: undefined };
  const endpoints = Object.entries(defaults.endpoints ?? {}).map(([model, own]) => [
    model,
    own.baseUrl === undefined ? { ...own, ...noKey } : own,
  ]);
  return { ...defaults, ...noKey, endpoints: defaults.endpoints && Object.fromEntries(endpoints) };
}

/** `flags` outrank `defaults`. One that picks suites or agents replaces all of those. */
export function withDefaults(flags: RunRequest, defaults: RunRequest): RunRequest {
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
  const plugins = [...new Set([...(defaults.plugins ?? []), ...(flags.plugins ?? [])])];
  const merged = { ...overlay(kept, flags), prices: overlay(defaults.prices, flags.prices) };
  return plugins.length > 0 ? { ...merged, plugins } : merged;
}

/** Throws InputError. */
export function readPlanFile(path: string): RunRequest {
  return requestOf(readDataFile(path, planFileSchema), dirname(path));
}

/** The request with its plan file, if it names one, filled in. Throws InputError. */
export function withPlanFile(flags: RunRequest): RunRequest {
  return flags.planFile === undefined ? flags : withDefaults(flags, readPlanFile(flags.planFile));
}
