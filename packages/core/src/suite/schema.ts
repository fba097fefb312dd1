import * as z from "zod";
import { checkSpecSchema } from "../checks/registry.ts";
import { duration, formatVersion, identifier, nonEmptyText } from "../input/fields.ts";
import { NETWORK_MODES } from "../sandbox/sandbox.ts";
import { SUITE_KINDS } from "./suite.ts";

const turn = z.strictObject({
  name: nonEmptyText.optional(),
  prompt: nonEmptyText,
  local: z.boolean().optional(),
  checks: z.array(checkSpecSchema).default([]),
});

export const suiteFileSchema = z.strictObject({
  $schema: z.string().optional(),
  formatVersion: formatVersion(1),
  id: identifier,
  kind: z.enum(SUITE_KINDS).default("scenario"),
  description: z.string().default(""),
  requires: z.array(nonEmptyText).default([]),
  model: nonEmptyText.optional(),
  network: z.enum(NETWORK_MODES).optional(),
  fixture: nonEmptyText.optional(),
  script: nonEmptyText.optional(),
  limits: z
    .strictObject({
      maxExchanges: z.int().positive().optional(),
      turnTimeout: duration.optional(),
      commandTimeout: duration.optional(),
      sessionTimeout: duration.optional(),
    })
    .default({}),
  turns: z.array(turn).min(1, "needs at least one turn"),
  checks: z.array(checkSpecSchema).default([]),
});
