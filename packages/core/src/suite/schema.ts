import { duration, formatVersion, identifier, nonEmptyText } from "@dhelix-e2e/base/input";
import { NETWORK_MODES } from "@dhelix-e2e/sandbox";
import * as z from "zod";
import type { CheckSpec } from "../domain/check-result.ts";
import { componentsSchema } from "../domain/components.ts";
import { inputsSchema } from "../domain/inputs.ts";
import { recipeProblems, recipesSchema } from "../domain/recipe.ts";
import { faultsField, replayField } from "../domain/replay-fields.ts";
import { PHASES, SUITE_KINDS, TURN_ENDS } from "../domain/suite.ts";
import { userTurnFields, userTurnProblem } from "../domain/user-actions.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { stepsField } from "./script-schema.ts";
import { settingFields, settingProblems } from "./setting-fields.ts";

const pluginsField = { plugins: z.array(nonEmptyText).optional() };

/** What must be read first, since it says which checks there are. */
export const suiteHeadSchema = z.looseObject(pluginsField);

const turn = (check: z.ZodType<CheckSpec>) =>
  z.strictObject({
    name: nonEmptyText.optional(),
    phase: z.enum(PHASES).optional(),
    prompt: nonEmptyText.optional(),
    local: z.boolean().optional(),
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
      })
      .default({}),
    ...settingFields,
    replay: replayField.optional(),
    turns: z.array(turn(check)).min(1, "needs at least one turn"),
    checks: z.array(check).default([]),
  });

/** Without `plugins`, any check will do. */
export const checkSchemaOf = (plugins: Plugins | undefined): z.ZodType<CheckSpec> =>
  plugins?.checkSchema ?? z.looseObject({ type: z.string() });

export const suiteFileSchema = (plugins: Plugins | undefined) =>
  suiteFields(checkSchemaOf(plugins)).superRefine((suite, issues) => {
    for (const problem of [
      ...(plugins?.all ?? []).flatMap((plugin) => [...(plugin.suiteProblems?.(suite) ?? [])]),
      ...recipeProblems(suite),
      ...settingProblems(suite),
    ]) {
      issues.addIssue({ code: "custom", ...problem });
    }
    for (const [at, message] of suite.turns.map(userTurnProblem).entries()) {
      if (message) issues.addIssue({ code: "custom", path: ["turns", at], message });
    }
  });
