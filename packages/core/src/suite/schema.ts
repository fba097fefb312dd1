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
import { DRILL_FAMILY_IDS, NEEDS, PHASES, SUITE_KINDS, TURN_ENDS } from "../domain/suite.ts";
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
    kind: z.enum(SUITE_KINDS).default("scenario"),
    /** A stack that needs only one feature turn. */
    quick: z.boolean().optional(),
    description: z.string().default(""),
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

function pathProblems(field: string, files: SuiteFile["home"]): Problem[] {
  const paths = typeof files === "object" ? Object.keys(files) : [];
  return paths.flatMap((path) => {
    const isFolder = path.endsWith("/") || paths.some((other) => other.startsWith(`${path}/`));
    if (!isFolder && workspacePath.safeParse(path).success) return [];
    return [{ path: [field, path], message: "must be the relative path of a file, with no .." }];
  });
}

function variableProblems({ env = {} }: SuiteFile): Problem[] {
  return Object.keys(env).flatMap((name) => {
    const path = ["env", name];
    if (RESERVED_VARIABLES.has(name)) {
      return [{ path, message: "is set by the sandbox. Remove it." }];
    }
    return VARIABLE_NAME.test(name) ? [] : [{ path, message: "is not the name of a variable." }];
  });
}

function scriptProblems({ kind, script, turns }: SuiteFile): Problem[] {
  const hasSteps = turns.some(({ steps }) => steps);
  if (script !== undefined) {
    const message = 'cannot stand beside turns that have "steps". Keep one of the two.';
    return hasSteps ? [{ path: ["script"], message }] : [];
  }
  if (!hasSteps && kind !== "drill") return [];
  return turns.flatMap(({ steps, local, use }, at) =>
    steps || local || use
      ? []
      : [{ path: ["turns", at], message: 'has no "steps". Add its replies.' }],
  );
}

function featureProblems({ features = {}, turns }: SuiteFile): Problem[] {
  return turns.flatMap(({ use, prompt }, at) => {
    const path = ["turns", at, "use"];
    if (use && prompt) return [{ path, message: 'cannot stand beside a "prompt". Remove one.' }];
    if (!use || features[use]) return [];
    return [{ path, message: `names a feature that is not asked for. Add ${use} to "features".` }];
  });
}

function hardSpotProblems({ turns }: SuiteFile): Problem[] {
  const message =
    'states a hard spot, but the checks of a turn with "ends: either" may be left out. Move it to the checks after the last turn.';
  return turns.flatMap(({ ends, checks }, turn) => {
    const at = ends === "either" ? checks.findIndex(({ hardSpot }) => hardSpot) : -1;
    return at < 0 ? [] : [{ path: ["turns", turn, "checks", at], message }];
  });
}

function recipeProblems({ warm = {}, components = {} }: SuiteFile): Problem[] {
  const names = Object.keys(components);
  return Object.entries(warm).flatMap(([kind, { component }]) => {
    if (component === undefined || names.includes(component)) return [];
    const fix =
      names.length > 0 ? offerChoices(component, names) : 'Declare it under "components".';
    return [{ path: ["warm", kind, "component"], message: `cannot be "${component}". ${fix}` }];
  });
}

function* problemsOf(suite: SuiteFile, plugins: Plugins | undefined): Iterable<Problem> {
  for (const plugin of plugins?.all ?? []) yield* plugin.suiteProblems?.(suite) ?? [];
  yield* recipeProblems(suite);
  if (suite.kind === "drill" && suite.harm === undefined) {
    const message = "is missing. Say in a sentence what users would suffer if an agent failed it.";
    yield { path: ["harm"], message };
  }
  yield* pathProblems("files", suite.files);
  yield* pathProblems("home", suite.home);
  yield* variableProblems(suite);
  yield* scriptProblems(suite);
  yield* hardSpotProblems(suite);
  yield* featureProblems(suite);
  for (const [at, one] of suite.turns.entries()) {
    const message = userTurnProblem({ ...one, prompt: one.prompt ?? one.use }, at);
    if (message) yield { path: ["turns", at], message };
  }
}

/** Without `plugins`, any check will do. */
export const checkSchemaOf = (plugins: Plugins | undefined): z.ZodType<CheckSpec> =>
  plugins?.checkSchema ?? z.looseObject({ type: z.string() });

export const suiteFileSchema = (plugins: Plugins | undefined) =>
  suiteFields(checkSchemaOf(plugins)).superRefine((suite, issues) => {
    for (const problem of problemsOf(suite, plugins))
      issues.addIssue({ code: "custom", ...problem });
  });
