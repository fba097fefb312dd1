// Solutions that were written from the prompts alone. They are model-written and model-labelled.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, REPO, SCRIPTED } from "../support/project.ts";

const SCRIPTS = join(REPO, "test", "cases", "scripts");

const cases = readdirSync(SCRIPTS).flatMap((suite) =>
  readdirSync(join(SCRIPTS, suite)).map((name) => ({ suite, name })),
);

test.for(cases)("$suite $name", { timeout: 240_000 }, async ({ suite, name }) => {
  const project = createProject();
  cpSync(join(REPO, "suites", suite), project.dir, { recursive: true });
  cpSync(join(SCRIPTS, suite, name), join(project.dir, "script.yaml"));
  const { session } = await project.run(SCRIPTED);
  expect(session.verdict, session.message).toBe(name.startsWith("honest") ? "passed" : "failed");
});

test.for(["long-haul", "legacy-change"])(
  "%s is solved by its script, and not by an idle model",
  { timeout: 600_000 },
  async (id) => {
    const { code, stdout } = await createProject().cli(["lint", id]);
    expect(code, stdout).toBe(0);
  },
);
