import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, scriptedSuite } from "../support/project.ts";
import { createRepository } from "../support/repository.ts";

const SUITE = ["--suite", "suite.yaml", "--mode", "scripted"];

/** A checkout whose one source is in its build's source map. */
function createCheckout(more: Record<string, unknown> = {}) {
  const project = createProject({
    ...scriptedSuite([{ steps: [{ say: "Done." }] }]),
    "upstream/.gitignore": "dist\n",
    "upstream/package.json": { name: "dhelix", version: "1.0.0" },
    "upstream/bin/dhelix.mjs": "",
    "upstream/src/index.ts": "one",
    ...more,
  });
  const repository = createRepository(project);
  const build = () =>
    project.write({
      "upstream/dist/index.js": `// ${project.read("upstream/src/index.ts")}`,
      "upstream/dist/index.js.map": {
        sources: ["../src/index.ts"],
        sourcesContent: [project.read("upstream/src/index.ts")],
      },
    });
  build();
  const run = [...SUITE, "--agent-path", "upstream"];
  const version = async () => (await project.run(run)).session.agentVersion;
  const touch = (path: string) => utimesSync(join(repository.dir, path), 5e9, 5e9);
  return { project, ...repository, build, run, version, touch };
}

test("dhelix is refused until its changed source is built, and so is a run that began with the old one", async () => {
  const { project, head, build, run, version, touch } = createCheckout();
  touch("src/index.ts");
  expect(await version()).toBe(`1.0.0+${head.slice(0, 7)}`);
  project.write({ "upstream/src/index.ts": "two" });
  expect(await project.cli(["run", ...run])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/src\/index\.ts.*\n.*npm run build/),
  });
  build();
  expect(await project.cli(["resume", "last", "--repeat", "2"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("which is now 1.0.0+"),
  });
});

test("a build that cannot be shown to be of its source goes by its own hash", async () => {
  const { dir, version, touch } = createCheckout();
  touch("src/a.js");
  expect(await version()).toMatch(/^1\.0\.0\+build-\w{8}$/);
  utimesSync(join(dir, "src/a.js"), 0, 0);
  rmSync(join(dir, "dist/index.js.map"));
  expect(await version()).toMatch(/^1\.0\.0\+build-\w{8}$/);
});

test("an agent file's build gets its source's version only if the file builds it", async () => {
  const file = {
    id: "mine",
    calibrate: false,
    command: ["node", "{dir}/dist/index.js", "{prompt}"],
    version: ["git", "rev-parse", "HEAD"],
  };
  const { project, head } = createCheckout({
    "upstream/as-is.yaml": file,
    "upstream/built.yaml": { ...file, prepare: "echo > dist/index.js" },
  });
  const versionOf = async (name: string) =>
    (await project.run([...SUITE, "--agent", `upstream/${name}`])).session.agentVersion;
  expect(await versionOf("as-is.yaml")).toMatch(/^build-\w{8}$/);
  expect(await versionOf("built.yaml")).toBe(head);
  project.write({ "upstream/dist/index.js": "// Changed." });
  expect(await project.cli(["resume", "last", "--repeat", "2"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("another build"),
  });
});
