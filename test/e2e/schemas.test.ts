// After changing a file format, write its published schema again with: npx vitest run test/e2e/schemas.test.ts --update

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import { agentFileSchema } from "../../packages/agents/src/agent-file/schema.ts";
import { baselineSchema } from "../../packages/audit/src/baseline.ts";
import { longText } from "../../packages/core/src/domain/long-text.ts";
import { planFileSchema } from "../../packages/core/src/run/options/plan-schema.ts";
import { suiteFileSchema } from "../../packages/core/src/suite/schema.ts";
import {
  action,
  plainStep,
  scriptFileSchema,
} from "../../packages/core/src/suite/script-schema.ts";
import { starterFiles } from "../../packages/core/src/suite/starter.ts";
import { checkSpecSchema, plugins } from "../support/plugins.ts";
import { REPO } from "../support/project.ts";
import { suiteTypes } from "../support/suite-types.ts";

const FORMATS = {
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

/** What the loader accepts beyond what zod can describe: an unquoted number as text, and a bare name as an entry. */
function asUsersWrite({ zodSchema, jsonSchema }) {
  if (jsonSchema.type === "string" && jsonSchema.pattern === "\\S") {
    jsonSchema.type = ["string", "number"];
  }
  if (zodSchema._zod.def.in?._zod.def.type === "transform") jsonSchema.type = ["object", "string"];
  if (jsonSchema.pattern) delete jsonSchema.format;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

function published(name: string) {
  const schema = z.toJSONSchema(FORMATS[name], {
    io: "input",
    target: "draft-7",
    override: asUsersWrite,
  });
  return { title: `dhelix-e2e ${name} file`, ...schema };
}

const validator = (name: string) =>
  new Ajv({ strict: false, code: { optimize: false } }).compile(published(name));

test.each(Object.keys(FORMATS))("the published schema of %s files is current", async (name) => {
  const path = join(REPO, "schemas", `${name}.schema.json`);
  await expect(`${JSON.stringify(published(name), null, 1)}\n`).toMatchFileSnapshot(path);
});

test("the types of a suite in code are current", async () => {
  const path = join(REPO, "apps/library/src/suite-types.ts");
  await expect(suiteTypes(published("suite"))).toMatchFileSnapshot(path);
});

test.each(["suite", "script"])("an editor accepts every shipped %s, and the starter", (name) => {
  const isValid = validator(name);
  const paths = readdirSync(join(REPO, "suites")).map((id) =>
    join(REPO, "suites", id, `${name}.yaml`),
  );
  const texts = paths.filter(existsSync).map((path) => readFileSync(path, "utf8"));
  expect(texts.length).toBeGreaterThan(5);
  for (const text of [...texts, starterFiles("mine")[`${name}.yaml`]]) {
    expect(isValid(parse(text, { merge: true })), text.slice(0, 80)).toBe(true);
  }
});

test("an editor marks a misspelt field or check, and accepts a bare model name", () => {
  const isValid = validator("suite");
  const withCheck = (check: object) =>
    isValid({ id: "a", turns: [{ prompt: "Go.", checks: [check] }] });
  expect(withCheck({ type: "file_exists", path: "a" })).toBe(true);
  expect(withCheck({ type: "file_exists", pth: "a" })).toBe(false);
  expect(withCheck({ type: "file_exist", path: "a" })).toBe(false);
  expect(validator("plan")({ models: ["small", { name: "large" }] })).toBe(true);
});
