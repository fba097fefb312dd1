import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { afterAll, expect, test } from "vitest";
import { firstGuess } from "../src/connect/launch.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "first-guess-")));
afterAll(() => rmSync(root, { recursive: true }));

function write(name: string, text = ""): string {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

write("checkout/package.json", '{ "name": "mine" }');

test.each([
  ["checkout/bin/agent.mjs", "checkout"],
  ["checkout/settings/agent.json", "checkout/settings"],
  ["installed/node_modules/mine/cli.js", "installed/node_modules"],
  ["loose/agent.py", "loose"],
])("a command that names %s may read %s", (file, folder) => {
  expect(firstGuess(["node", write(file)], "mine").readable).toEqual([join(root, folder)]);
});

test("a relative script's package is named from the agent file's folder", () => {
  const script = relative(".", write("checkout/bin/agent.mjs"));
  expect(firstGuess(["node", script], join(root, "mine")).readable).toEqual(["../checkout"]);
});
