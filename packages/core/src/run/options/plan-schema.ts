/** The options of a run as a plan file and the library spell them. */

import {
  duration,
  formatVersion,
  nonEmptyText,
  parseSize,
  SIZE_HINT,
} from "@dhelix-e2e/base/input";
import * as z from "zod";
import {
  OPTION_ROWS,
  type OptionsWith,
  RUN_OPTIONS,
  type RunOption,
  type RunOptionValues,
  type ValueKind,
} from "../../domain/run-options.ts";
import type { Rates } from "../../domain/spend.ts";
import type { UpstreamRequest } from "../../domain/upstream.ts";

/** A model with a service or a price of its own. */
export interface ModelEntry extends UpstreamRequest {
  name: string;
  price?: Rates;
}

/** Durations are written with their units, such as `90s`. */
type WrittenValues = Omit<RunOptionValues, OptionsWith<{ value: "duration" }>> & {
  [Name in OptionsWith<{ value: "duration" }>]?: string;
};

export interface PlanOptions
  extends Omit<WrittenValues, "models" | OptionsWith<{ inPlan: false | "limits" }>> {
  models?: (string | ModelEntry)[];
  limits?: Pick<WrittenValues, OptionsWith<{ inPlan: "limits" }>>;
}

export type ValidPlan = Omit<PlanOptions, "models"> & { models?: ModelEntry[] };

const rate = z.number().nonnegative();
const price = z.strictObject({
  input: rate.describe("US dollars for a million tokens of input."),
  output: rate.describe("US dollars for a million tokens of output."),
  cachedInput: rate
    .optional()
    .describe("US dollars for a million tokens that are read from the cache."),
  cacheWrite: rate
    .optional()
    .describe(
      "US dollars for a million tokens that are written to the cache. The default is 1.25 times `input`.",
    ),
});

const SCHEMAS: Record<ValueKind, z.ZodType> = {
  switch: z.boolean(),
  text: nonEmptyText,
  variable: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not a key"),
  names: z.array(nonEmptyText),
  texts: z.array(nonEmptyText),
  ports: z.array(z.int().min(1).max(65_535)),
  count: z.int().positive(),
  turn: z.int().nonnegative(),
  duration,
  size: z.string().refine((text) => parseSize(text) !== undefined, `is not a size. ${SIZE_HINT}`),
  dollars: z.number().positive(),
  prices: z.record(nonEmptyText, price),
  // YAML reads `DEBUG: 1` as a number.
  environment: z.record(
    nonEmptyText,
    z.union([z.string(), z.number(), z.boolean()]).transform(String).nullable(),
  ),
};

function schemaOf({ flag, help, value }: RunOption): z.ZodType {
  const schema = typeof value === "string" ? SCHEMAS[value] : z.enum(value);
  const [name] = flag.split(" ");
  const meaning = help.replace(/; repeat[^;]*$/, "");
  return schema.optional().describe(`As \`${name}\`: ${meaning}.`);
}

function fieldsAt(place: RunOption["inPlan"]): Record<string, z.ZodType> {
  const rows = OPTION_ROWS.filter(([, option]) => option.inPlan === place);
  return Object.fromEntries(rows.map(([name, option]) => [name, schemaOf(option)]));
}

const namesDiffer = (all: { name: string }[] = []): boolean =>
  new Set(all.map(({ name }) => name)).size === all.length;

/** Made on demand, since most runs have no plan. */
export function planFileSchema(): z.ZodType<ValidPlan> {
  const model = z.strictObject({
    name: nonEmptyText.describe("The model's name at its service."),
    baseUrl: schemaOf(RUN_OPTIONS.baseUrl),
    upstreamType: schemaOf(RUN_OPTIONS.upstreamType),
    apiKeyEnv: schemaOf(RUN_OPTIONS.apiKeyEnv),
    apiKeyHeader: schemaOf(RUN_OPTIONS.apiKeyHeader),
    price: price.optional().describe("What it costs, in place of the listed price."),
  });
  const modelOrName = z.preprocess(
    (given) => (typeof given === "string" ? { name: given } : given),
    model,
  );
  return z.strictObject({
    $schema: z.string().optional().describe("The JSON Schema, for an editor."),
    formatVersion: formatVersion(1),
    ...fieldsAt(undefined),
    models: z
      .array(modelOrName)
      .optional()
      .refine(namesDiffer, "names a model twice")
      .describe(
        "As `--model`. An entry is a name, or a model with a service or a price of its own.",
      ),
    limits: z
      .strictObject(fieldsAt("limits"))
      .default({})
      .describe("Limits and budgets. They outrank those of a suite."),
  }) as z.ZodType<ValidPlan>;
}
