import { readdirSync, readFileSync } from "node:fs";
import { shipped } from "@dhelix-e2e/base";
import { parseDataFile, YamlText } from "@dhelix-e2e/base/input";
import { expect, test } from "vitest";

const files = readdirSync(shipped("suites"), { recursive: true, encoding: "utf8" })
  .filter((name) => /^[^/]+\/[^/]+\.yaml$/.test(name))
  .map((name) => shipped("suites", name));

test("the build parses each shipped suite as the reader of a user's file would", () => {
  expect(files.length).toBeGreaterThan(0);
  for (const path of files) {
    const ahead = parseDataFile(path);
    const afresh = new YamlText(readFileSync(path, "utf8"), path);
    expect(ahead, path).not.toBeInstanceOf(YamlText);
    expect(ahead.data, path).toStrictEqual(afresh.data);
    expect(ahead.locate(["turns", 0]), path).toBe(afresh.locate(["turns", 0]));
  }
});
