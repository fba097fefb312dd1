import { dirname, isAbsolute, join } from "node:path";
import { readDataFile } from "@dhelix-e2e/base/input/data-file";
import { duration, formatVersion, milliseconds, nonEmptyText } from "@dhelix-e2e/base/input/fields";
import { expandHome } from "@dhelix-e2e/base/input/home-path";
import { WIRE_IDS } from "@dhelix-e2e/fixtures/wire/protocol";
import * as z from "zod";
import { MODES } from "../../domain/mode.ts";
import { NETWORK_MODES, SANDBOX_MODES } from "../../sandbox/sandbox.ts";
import type { RunRequest } from "./request.ts";

const text = nonEmptyText.optional();
const names = z.array(nonEmptyText).optional();
const count = z.int().positive().optional();
const dollars = z.number().positive().optional();
const rate = z.number().nonnegative();

/** Lets a list hold a bare name where only the name is needed. */
const named = <Entry extends z.ZodType>(entry: Entry): z.ZodOptional<z.ZodArray<z.ZodType<z.infer<Entry>>>> =>
  z.array(z.preprocess((given) => (typeof given === "string" ? { name: given } : given), entry)).optional();

const model = z.strictObject({
  name: nonEmptyText,
  baseUrl: text,
  upstreamType: z.enum(WIRE_IDS).optional(),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not a key")
    .optional(),
  apiKeyHeader: text,
  price: z.strictObject({ input: rate, output: rate, cachedInput: rate.optional() }).optional(),
});

export const planFileSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(1),
  stacks: names,
  scenarios: names,
  suites: names,
  probes: names,
  agents: names,
  harnesses: names,
  agentEnv: names,
  agentPath: text,
  models: named(model).refine(
    (all = []) => new Set(all.map(({ name }) => name)).size === all.length,
    "names a model twice",
  ),
  judge: text,
  mode: z.enum(MODES).optional(),
  repeat: count,
  concurrency: count,
  record: z.boolean().optional(),
  cassettes: text,
  strict: z.boolean().optional(),
  allowUnverified: z.boolean().optional(),
  sandbox: z.enum(SANDBOX_MODES).optional(),
  network: z.enum(NETWORK_MODES).optional(),
  out: text,
  limits: z
    .strictObject({
      maxExchanges: count,
      turnTimeout: duration.optional(),
      commandTimeout: duration.optional(),
      sessionTimeout: duration.optional(),
      sessionTokens: count,
      sessionCost: dollars,
      runTokens: count,
      runCost: dollars,
    })
    .default({}),
});

function readPlanFile(path: string): RunRequest {
  const { $schema, formatVersion: _version, models, limits, ...plan } = readDataFile(path, planFileSchema);
  const { maxExchanges, turnTimeout, commandTimeout, sessionTimeout, ...budget } = limits;
  const beside = (given: string): string =>
    isAbsolute(expandHome(given)) ? expandHome(given) : join(dirname(path), given);
  const idOrFile = (given: string): string => (/[/\\]|\.(ya?ml|jsonl?)$/i.test(given) ? beside(given) : given);
  return {
    ...plan,
    suites: plan.suites?.map(idOrFile),
    agents: plan.agents?.map(idOrFile),
    agentPath: plan.agentPath && beside(plan.agentPath),
    cassettes: plan.cassettes && beside(plan.cassettes),
    out: plan.out && beside(plan.out),
    models: models?.map(({ name }) => name),
    endpoints: Object.fromEntries((models ?? []).map(({ name, price, ...endpoint }) => [name, endpoint])),
    prices: Object.fromEntries((models ?? []).flatMap(({ name, price }) => (price ? [[name, price]] : []))),
    budget,
    limits: {
      maxExchanges,
      turnTimeoutMs: milliseconds(turnTimeout),
      commandTimeoutMs: milliseconds(commandTimeout),
      sessionTimeoutMs: milliseconds(sessionTimeout),
    },
  };
}

function overlay<T extends object>(base: T | undefined, top: T | undefined): T {
  return { ...base, ...Object.fromEntries(Object.entries(top ?? {}).filter(([, value]) => value !== undefined)) } as T;
}

/** The request with its plan file, if it names one, filled in. Flags outrank the plan. */
export function withPlanFile(flags: RunRequest): RunRequest {
  if (flags.plan === undefined) return flags;
  const plan = readPlanFile(flags.plan);
  // A plan cannot name a repository, so --repo adds to it.
  const picksSuites = flags.stacks ?? flags.scenarios ?? flags.suites ?? flags.probes ?? flags.task;
  const replaced = {
    ...(picksSuites !== undefined && { stacks: [], scenarios: [], suites: [], probes: [] }),
    ...((flags.agents ?? flags.harnesses) && { agents: [], harnesses: [] }),
  };
  return {
    ...overlay({ ...plan, ...replaced }, flags),
    limits: overlay(plan.limits, flags.limits),
    budget: overlay(plan.budget, flags.budget),
    prices: overlay(plan.prices, flags.prices),
  };
}

/** The request as one model sees it. A model with an endpoint of its own never borrows the key flags of another. */
export function requestForModel(request: RunRequest, model: string | undefined): RunRequest {
  const own = request.endpoints?.[model ?? ""];
  const others =
    own?.baseUrl === undefined ? {} : { upstreamType: undefined, apiKeyEnv: undefined, apiKeyHeader: undefined };
  return overlay({ ...request, ...others }, own);
}
