// When one of the generated files is stale, write them all again with: npm run docs

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { starterFiles } from "../../packages/core/src/suite/starter.ts";
import { REPO } from "../support/project.ts";
import { undescribed } from "../support/reference/fields.ts";
import { referencePages } from "../support/reference/pages.ts";
import { FORMATS, published } from "../support/reference/schemas.ts";
import { suiteTypes } from "../support/suite-types.ts";

const validator = (name: string) =>
  new Ajv({ strict: false, code: { optimize: false } }).compile(published(name));

test.each(Object.keys(FORMATS))("the published schema of %s files is current", async (name) => {
  const path = join(REPO, "schemas", `${name}.schema.json`);
  await expect(`${JSON.stringify(published(name), null, 1)}\n`).toMatchFileSnapshot(path);
});

test.each(Object.keys(FORMATS))("every field and check of %s files has a description", (name) => {
  expect(undescribed(published(name))).toEqual([]);
});

test("a field with no description is found at any depth", () => {
  const list = { description: "A list.", items: { anyOf: [{ properties: { bare: {} } }] } };
  expect(undescribed({ properties: { list } })).toEqual(["properties.list.items.anyOf.0: bare"]);
});

test("the reference is current, and its folder holds nothing else", async () => {
  const folder = join(REPO, "docs/reference");
  const pages = referencePages();
  for (const [name, text] of Object.entries(pages)) {
    await expect(text).toMatchFileSnapshot(join(folder, name));
  }
  expect(readdirSync(folder).filter((name) => !(name in pages))).toEqual([]);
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
