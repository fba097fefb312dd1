import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { plugins } from "../../../test/support/plugins.ts";
import { findSuites } from "../src/suite/catalog.ts";

const root = mkdtempSync(join(tmpdir(), "suites [1] "));
afterAll(() => rmSync(root, { recursive: true }));

const suite = (id: string, more = ""): string => `id: ${id}\n${more}\nturns: [{ prompt: Hi. }]\n`;

const TREE = {
  "a.yaml": suite("a", "script: a.script.yaml\nfixture: start"),
  "a.script.yaml": "turns: [{ steps: [{ say: Hello. }] }]",
  "start/broken.yaml": "a: [",
  "start/inner/suite.yaml": suite("starting-file"),
  "unused.script.yaml": "turns: [{ steps: [{ say: Hello. }] }]",
  "agent.yaml": "id: mine\ncommand: [mine]",
  "plan.yaml": "suites: [.]",
  "package.json": '{ "name": "tests" }',
  "recordings/a.json": '{ "format": "dhelix-e2e cassette", "turns": [] }',
  "deep/b/suite.yml": suite("b"),
  "deep/b/data/broken.yaml": "a: [",
  "deep/c.jsonl": '{"prompt":"Hi."}\n',
  "deep/d.json": '{ "id": "d", "turns": [{ "prompt": "Hi." }] }',
  "node_modules/e/suite.yaml": suite("e"),
  ".hidden/f.yaml": suite("f"),
};

function folderWith(files: Record<string, string>): string {
  const folder = mkdtempSync(join(root, "e2e-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const idsAt = (...path: string[]): string[] =>
  findSuites(join(...path), plugins).map(({ id }) => id);

test.each([
  ["", ["a", "b", "c", "d"]],
  ["**", ["a", "b", "c", "d"]],
  ["*.yaml", ["a"]],
  ["deep/*", ["b", "c", "d"]],
  ["**/suite.yml", ["b"]],
  ["deep/b", ["b"]],
])("the folder or glob %j selects its suites and nothing else", (selector, ids) => {
  const folder = folderWith(TREE);
  symlinkSync(".", join(folder, "recordings", "loop"));
  expect(idsAt(folder, selector)).toEqual(ids);
});

test.each([
  ["bad.yaml", "id: bad\nturns: ["],
  ["bad.yaml", "id: bad\nturnz: [{ prompt: Hi. }]"],
  ["bad.yaml", "turns: [{ prompt: Hi., steps: [{ say: Hello. }] }]"],
  ["bad.yaml", "- prompt: Hi."],
  ["bad.yaml", ""],
  ["bad.json", '{ "id": "bad", "turns": ['],
  ["bad.jsonl", '{"prompt":"Hi."'],
  ["bad/suite.yaml", "name: bad"],
])("a broken suite in a folder is refused, not skipped: %s with %j", (name, text) => {
  expect(() => idsAt(folderWith({ ...TREE, [name]: text }))).toThrow(name);
});

test("a selection with no suite is refused", () => {
  const folder = folderWith({ "agent.yaml": TREE["agent.yaml"] });
  expect(() => idsAt(folder)).toThrow("holds no suite");
  expect(() => idsAt(folder, "*.yaml")).toThrow("matches no suite");
  expect(() => idsAt(folder, "gone/*")).toThrow("matches no suite");
});
