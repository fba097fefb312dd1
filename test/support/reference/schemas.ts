// The JSON Schemas of the files that users write.

import { duration, workspacePath } from "@dhelix-e2e/base/input";
import { globs, patternField } from "@dhelix-e2e/core/checks";
import * as z from "zod";
import { agentFileSchema } from "../../../packages/agents/src/agent-file/schema.ts";
import { baselineSchema } from "../../../packages/audit/src/baseline.ts";
import { longText } from "../../../packages/core/src/domain/long-text.ts";
import { planFileSchema } from "../../../packages/core/src/run/options/plan-schema.ts";
import { suiteFileSchema } from "../../../packages/core/src/suite/schema.ts";
import {
  action,
  plainStep,
  scriptFileSchema,
} from "../../../packages/core/src/suite/script-schema.ts";
import { checkSpecSchema, plugins } from "../plugins.ts";

export const FORMATS = {
  suite: suiteFileSchema(plugins),
  script: scriptFileSchema,
  agent: agentFileSchema,
  plan: planFileSchema(),
  baseline: baselineSchema,
};

// With an id, a schema is published once for all of its places.
z.globalRegistry.add(checkSpecSchema, { id: "check" });
z.globalRegistry.add(longText, { id: "longText" });
z.globalRegistry.add(plainStep, { id: "plainStep" });
z.globalRegistry.add(action, { id: "action" });

// A title names a type that JSON Schema lacks.
z.globalRegistry.add(duration, { title: "duration" });
z.globalRegistry.add(patternField, { title: "pattern" });
z.globalRegistry.add(workspacePath, { title: "path" });
z.globalRegistry.add(globs, { title: "globs" });

/** What the loader accepts beyond what zod can describe: an unquoted number as text, and a bare name as an entry. */
function asUsersWrite({ zodSchema, jsonSchema }) {
  if (jsonSchema.type === "string" && jsonSchema.pattern === "\\S") {
    jsonSchema.type = ["string", "number"];
  }
  if (zodSchema._zod.def.in?._zod.def.type === "transform") jsonSchema.type = ["object", "string"];
  if (jsonSchema.pattern) delete jsonSchema.format;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

export function published(name: string) {
  const schema = z.toJSONSchema(FORMATS[name], {
    io: "input",
    target: "draft-7",
    override: asUsersWrite,
  });
  for (const { properties } of schema.definitions?.check?.oneOf ?? []) {
    // An editor shows this beside the check's name.
    properties.type.description = plugins.check(properties.type.const).description;
  }
  return { title: `dhelix-e2e ${name} file`, ...schema };
}
