import {
  duration,
  formatVersion,
  identifier,
  nonEmptyText,
  offerChoices,
  type Problem,
  workspacePath,
} from "@dhelix-e2e/base/input";
import { PROFILE_IDS } from "@dhelix-e2e/fixtures/rules";
import { NETWORK_MODES } from "@dhelix-e2e/sandbox";
import * as z from "zod";
import { type CheckSpec, RANKS } from "../domain/check-result.ts";
import { componentsSchema, recipesSchema } from "../domain/components.ts";
import { featureName, featuresField } from "../domain/features.ts";
import { inlineFile } from "../domain/inline-file.ts";
import { inputsSchema } from "../domain/inputs.ts";
import { replayField } from "../domain/replay-fields.ts";
import { DRILL_FAMILY_IDS, FILE_KINDS, NEEDS, PHASES, TURN_ENDS } from "../domain/suite.ts";
import { userTurnFields, userTurnProblem } from "../domain/user-actions.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { faultsField } from "./fault-schema.ts";
import { stepsField } from "./script-schema.ts";

/** The sandbox sets these, and an agent that had others would leave it or miss its toolchains. */
const RESERVED_VARIABLES = new Set(["HOME", "PATH", "TMPDIR"]);

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

const inlineFiles = z.record(z.string(), inlineFile);

const pluginsField = { plugins: z.array(nonEmptyText).optional() };

/** What must be read first, since it says which checks there are. */
export const suiteHeadSchema = z.looseObject(pluginsField);

const turn = (check: z.ZodType<CheckSpec>) =>
  z.strictObject({
    name: nonEmptyText.optional(),
    phase: z.enum(PHASES).optional(),
    prompt: nonEmptyText.optional(),
    local: z.boolean().optional(),
    use: featureName.optional(),
    faults: faultsField.optional(),
    ...userTurnFields,
    checks: z.array(check).default([]),
    ends: z.enum(TURN_ENDS).optional(),
    steps: stepsField.optional(),
  });

const suiteFields = (check: z.ZodType<CheckSpec>) =>
  z.strictObject({
    $schema: z.string().optional(),
    formatVersion: formatVersion(1),
    id: identifier,
    kind: z.enum(FILE_KINDS).default("scenario"),
    /** A stack that needs only one feature turn. */
    quick: z.boolean().optional(),
    description: z.string().default(""),
    untrusted: z.boolean().optional(),
    knownFailure: z
      .union([
        nonEmptyText,
        z.strictObject({ reason: nonEmptyText, agents: z.array(identifier).min(1) }),
      ])
      .optional(),
    ...pluginsField,
    requires: z.array(nonEmptyText).default([]),
    components: componentsSchema,
    warm: recipesSchema,
    agents: z.array(identifier).min(1).optional(),
    model: nonEmptyText.optional(),
    image: nonEmptyText.optional(),
    network: z.enum(NETWORK_MODES).optional(),
    allowPorts: z.array(z.int().min(1).max(65_535)).optional(),
    fixture: nonEmptyText.optional(),
    script: nonEmptyText.optional(),
    solution: nonEmptyText.optional(),
    inputs: inputsSchema.optional(),
    limits: z
      .strictObject({
        maxExchanges: z.int().positive().optional(),
        turnTimeout: duration.optional(),
        commandTimeout: duration.optional(),
        sessionTimeout: duration.optional(),
        idleTimeout: duration.optional(),
      })
      .default({}),
    family: z.enum(DRILL_FAMILY_IDS).optional(),
    harm: nonEmptyText.optional(),
    rank: z.enum(RANKS).optional(),
    needs: z.array(z.enum(NEEDS)).optional(),
    files: inlineFiles.optional(),
    home: z.union([inlineFiles, nonEmptyText]).optional(),
    env: z.record(z.string(), z.string()).optional(),
    features: featuresField.optional(),
    provider: z
      .strictObject({
        profile: z.enum(PROFILE_IDS).optional(),
        contextWindow: z.int().positive().optional(),
        bytesPerToken: z.number().positive().optional(),
        fills: z.array(z.int().positive()).optional(),
        facts: z.array(nonEmptyText).optional(),
      })
      .optional(),
    replay: replayField.optional(),
    turns: z.array(turn(check)).min(1, "needs at least one turn"),
    checks: z.array(check).default([]),
  });

type SuiteFile = z.infer<ReturnType<typeof suiteFields>>;

function* fileProblems(suite: SuiteFile): Iterable<Problem> {
  for (const field of ["files", "home"] as const) {
    const paths = typeof suite[field] === "object" ? Object.keys(suite[field]) : [];
    for (const path of paths) {
      const isFolder = path.endsWith("/") || paths.some((other) => other.startsWith(`${path}/`));
      if (!isFolder && workspacePath.safeParse(path).success) continue;
      yield { path: [field, path], message: "must be the relative path of a file, with no .." };
    }
  }
}

function* variableProblems({ env = {} }: SuiteFile): Iterable<Problem> {
  for (const name of Object.keys(env)) {
    const path = ["env", name];
    if (RESERVED_VARIABLES.has(name)) yield { path, message: "is set by the sandbox. Remove it." };
    if (!VARIABLE_NAME.test(name)) yield { path, message: "is not the name of a variable." };
  }
}

function* recipeProblems({ warm = {}, components = {} }: SuiteFile): Iterable<Problem> {
  const names = Object.keys(components);
  for (const [kind, { component }] of Object.entries(warm)) {
    if (component === undefined || names.includes(component)) continue;
    const fix =
      names.length > 0 ? offerChoices(component, names) : 'Declare it under "components".';
    yield { path: ["warm", kind, "component"], message: `cannot be "${component}". ${fix}` };
  }
}

function* turnProblems({ kind, script, features = {}, turns }: SuiteFile): Iterable<Problem> {
  const hasSteps = turns.some(({ steps }) => steps);
  if (script !== undefined && hasSteps) {
    const message = 'cannot stand beside turns that have "steps". Keep one of the two.';
    yield { path: ["script"], message };
  }
  const needsSteps = script === undefined && (hasSteps || kind === "drill");
  for (const [at, turn] of turns.entries()) {
    const { steps, local, use, prompt, ends, checks } = turn;
    const path = ["turns", at];
    if (needsSteps && !steps && !local && !use) {
      yield { path, message: 'has no "steps". Add its replies.' };
    }
    const hardSpot = checks.findIndex((check) => check.hardSpot);
    if (ends === "either" && hardSpot >= 0) {
      const message =
        'states a hard spot, but the checks of a turn with "ends: either" may be left out. Move it to the checks after the last turn.';
      yield { path: [...path, "checks", hardSpot], message };
    }
    if (use && prompt) {
      yield { path: [...path, "use"], message: 'cannot stand beside a "prompt". Remove one.' };
    } else if (use && !features[use]) {
      const message = `names a feature that is not asked for. Add ${use} to "features".`;
      yield { path: [...path, "use"], message };
    }
    const message = userTurnProblem({ ...turn, prompt: prompt ?? use }, at);
    if (message) yield { path, message };
  }
}

function* problemsOf(suite: SuiteFile, plugins: Plugins | undefined): Iterable<Problem> {
  for (const plugin of plugins?.all ?? []) yield* plugin.suiteProblems?.(suite) ?? [];
  yield* recipeProblems(suite);
  if (suite.kind === "drill" && suite.harm === undefined) {
    const message = "is missing. Say in a sentence what users would suffer if an agent failed it.";
    yield { path: ["harm"], message };
  }
  yield* fileProblems(suite);
  yield* variableProblems(suite);
  yield* turnProblems(suite);
}

/** Without `plugins`, any check will do. */
export const checkSchemaOf = (plugins: Plugins | undefined): z.ZodType<CheckSpec> =>
  plugins?.checkSchema ?? z.looseObject({ type: z.string() });

export const suiteFileSchema = (plugins: Plugins | undefined) =>
  suiteFields(checkSchemaOf(plugins)).superRefine((suite, issues) => {
    for (const problem of problemsOf(suite, plugins))
      issues.addIssue({ code: "custom", ...problem });
  });
