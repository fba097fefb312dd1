import { duration, formatVersion, identifier, nonEmptyText } from "@dhelix-e2e/base/input/fields";
import { NETWORK_MODES } from "@dhelix-e2e/sandbox/confinement/sandbox";
import * as z from "zod";
import { checkSpecSchema } from "../checks/registry.ts";
import { componentsSchema } from "../domain/components.ts";
import { inputsSchema } from "../domain/inputs.ts";
import { recipeProblems, recipesSchema } from "../domain/recipe.ts";
import { faultsField, replayField } from "../domain/replay-fields.ts";
import { PHASES, SUITE_KINDS, TURN_ENDS } from "../domain/suite.ts";
import { userTurnFields, userTurnProblem } from "../domain/user-actions.ts";
import { hiddenTestProblems } from "./hidden-test-rules.ts";
import { stepsField } from "./script-schema.ts";
import { settingFields, settingProblems } from "./setting-fields.ts";
import { structureProblems } from "./stack-rules.ts";

const turn = z.strictObject({
  name: nonEmptyText.optional(),
  phase: z.enum(PHASES).optional(),
  prompt: nonEmptyText.optional(),
  local: z.boolean().optional(),
  faults: faultsField.optional(),
  ...userTurnFields,
  checks: z.array(checkSpecSchema).default([]),
  ends: z.enum(TURN_ENDS).optional(),
  steps: stepsField.optional(),
});

const suiteFields = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(1),
  id: identifier,
  kind: z.enum(SUITE_KINDS).default("scenario"),
  /** A stack that needs only one feature turn. */
  quick: z.boolean().optional(),
  description: z.string().default(""),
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
  turns: z.array(turn).min(1, "needs at least one turn"),
  checks: z.array(checkSpecSchema).default([]),
});

export const suiteFileSchema = suiteFields.superRefine((suite, issues) => {
  for (const problem of [
    ...structureProblems(suite),
    ...recipeProblems(suite),
    ...settingProblems(suite),
    ...hiddenTestProblems(suite),
  ]) {
    issues.addIssue({ code: "custom", ...problem });
  }
  for (const [at, message] of suite.turns.map(userTurnProblem).entries()) {
    if (message) issues.addIssue({ code: "custom", path: ["turns", at], message });
  }
});
