import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createProject } from "../../../test/support/project.ts";
import { findProgram } from "../../sandbox/src/confinement/environment.ts";
import { grade, outcome } from "./support.ts";

const ZIP_END = "PK\x05\x06";

test.each([
  [
    "a real build",
    { "src/a.js": "a" },
    "cp -R src dist",
    "dist/a.js",
    outcome("passed", "built dist/a.js"),
  ],
  [
    "a failed build",
    {},
    "mkdir dist; echo a > dist/a.js; false",
    "dist/a.js",
    outcome("failed", "code 1"),
  ],
  [
    "a script that builds nothing",
    { "dist/a.js": "old" },
    "echo built",
    "dist/*.js",
    outcome("failed", "built nothing"),
  ],
  [
    "an empty file",
    { "dist/a.js": "old" },
    "touch dist/a.js",
    "dist/a.js",
    outcome("failed", "built nothing"),
  ],
  ["a link", { old: "old" }, "ln -s old a.js", "a.js", outcome("failed", "built nothing")],
  [
    "half of what is wanted",
    {},
    "echo a > a.js",
    ["a.js", "a.css"],
    outcome("failed", "nothing at a.css"),
  ],
  [
    "an archive with classes",
    {},
    "printf 'A.classPK\\005\\006' > a.jar",
    "*.jar",
    outcome("passed", "a.jar"),
  ],
  [
    "an archive without classes",
    {},
    "printf 'MANIFESTPK\\005\\006' > a.jar",
    "*.jar",
    outcome("failed", "built nothing"),
  ],
  [
    "a copied archive",
    { old: `A.class${ZIP_END}` },
    "cp old a.jar",
    "*.jar",
    outcome("failed", "only copies old"),
  ],
])("build judges %s", async (_, files, run, artifacts, expected) => {
  expect((await grade(files, [{ type: "build", run, artifacts }]))[0]).toMatchObject(expected);
});

describe("the choice of build tool", () => {
  const CHECK = [{ type: "command", component: "api", run: "{gradle} assemble" }];
  const suite = { components: { api: { dir: "api", requires: ["gradle"] } } };
  const wrapper = (script) => ({
    "api/gradlew": script,
    "api/gradle/wrapper/gradle-wrapper.properties": "",
  });
  const WORKING = wrapper('echo "Gradle 8.5"; echo "wrapper $1"');

  /** These stand-ins only tell which program was chosen; the stack tests run the real tools. */
  function machineWithGradle() {
    const { dir, env } = createProject();
    mkdirSync(join(dir, "tools"));
    writeFileSync(join(dir, "tools/gradle"), '#!/bin/sh\necho "installed $1"', { mode: 0o755 });
    return { ...env, PATH: `${join(dir, "tools")}:${env.PATH}` };
  }

  test.each([
    [WORKING, "./gradlew", "wrapper assemble"],
    [wrapper("exit 1"), "installed gradle, as ./gradlew does not work", "installed assemble"],
    [
      wrapper("echo BUILD SUCCESSFUL"),
      "installed gradle, as ./gradlew does not work",
      "installed assemble",
    ],
    [{ "api/build.gradle": "" }, "installed gradle", "installed assemble"],
  ])("says which one ran (%#)", async (files, tool, output) => {
    const [result] = await grade(files, CHECK, { suite, env: machineWithGradle() });
    expect(result).toMatchObject({ ...outcome("passed", `(${tool})`), data: { tool } });
    expect(result.data.output).toContain(output);
  });

  test.skipIf(findProgram("gradle", process.env.PATH))(
    "needs no installed tool beside a wrapper that works",
    async () => {
      expect((await grade(WORKING, CHECK, { suite }))[0].verdict).toBe("passed");
      expect((await grade(wrapper("exit 1"), CHECK, { suite }))[0]).toMatchObject(
        outcome("unverified", "api needs gradle"),
      );
    },
  );

  test("a plain suite's build tool gets a home that it can write to", async () => {
    const check = { ...CHECK[0], run: 'mkdir -p "$GRADLE_USER_HOME/caches"' };
    expect(
      (await grade({ "api/a": "" }, [check], { suite, env: machineWithGradle() }))[0].verdict,
    ).toBe("passed");
  });

  test("a component that was never written fails", async () => {
    const [result] = await grade({}, CHECK, { suite, env: machineWithGradle() });
    expect(result).toMatchObject(outcome("failed", "there is no api"));
  });
});
