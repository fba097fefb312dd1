import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { createProject, REPO } from "../support/project.ts";

const SOURCES = execFileSync("git", ["ls-files", "-co", "--exclude-standard", "apps", "packages"], {
  cwd: REPO,
  encoding: "utf8",
})
  .split("\n")
  .filter((path) => /^\w+\/\w+\/src\/.*\.ts$/.test(path) && existsSync(join(REPO, path)));

/** The two sibling folders between which an import runs. The files that lie loose in a folder count as one. */
function foldersBetween(from: string, to: string): string[] {
  const paths = [from, to].map((path) => [...posix.dirname(path).split("/"), "."]);
  const fork = paths[0].findIndex((name, at) => name !== paths[1][at]);
  return fork < 0 ? [] : paths.map((names) => names.slice(0, fork + 1).join("/"));
}

test("no package has a cycle between its folders", () => {
  const imports = new Map<string, Set<string>>();
  for (const path of SOURCES) {
    for (const [, target] of readFileSync(join(REPO, path), "utf8").matchAll(
      /(?:from |import\()"(\.[^"]+)"/g,
    )) {
      const [from, to] = foldersBetween(path, posix.join(posix.dirname(path), target));
      if (from) imports.set(from, (imports.get(from) ?? new Set()).add(to));
    }
  }
  const isInCycle = (folder: string) => {
    const reached = new Set(imports.get(folder));
    for (const one of reached) for (const next of imports.get(one) ?? []) reached.add(next);
    return reached.has(folder);
  };
  expect(imports.size).toBeGreaterThan(20);
  expect([...imports.keys()].filter(isInCycle)).toEqual([]);
});

test.each([
  ["packages/core/src/domain/a.ts", "../session/engine.ts", false],
  ["packages/core/src/checks/files/a.ts", "../../run/store/store.ts", false],
  ["packages/core/src/session/a.ts", "../domain/suite.ts", true],
  ["packages/core/src/session/a.ts", "@dhelix-e2e/agents/catalog", false],
  ["packages/base/src/a.ts", "@dhelix-e2e/fixtures/wire/protocol", false],
  ["packages/fixtures/src/a.ts", "../../core/src/domain/suite.ts", false],
  ["apps/cli/src/a.ts", "bullmq", false],
])("the lint judges an import in %s of %s", (path, target, isAllowed) => {
  const config = JSON.parse(readFileSync(join(REPO, "biome.json"), "utf8"));
  const project = createProject({
    "biome.json": { ...config, vcs: undefined },
    [path]: `export { a } from "${target}";\n`,
  });
  const { stderr } = spawnSync(join(REPO, "node_modules/.bin/biome"), ["lint", path], {
    cwd: project.dir,
    encoding: "utf8",
  });
  expect(stderr.includes("noRestrictedImports")).toBe(!isAllowed);
});
