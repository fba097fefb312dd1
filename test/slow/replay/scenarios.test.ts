import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { say, startModel } from "../../support/model.ts";
import { createProject, REPO, SCRIPTED } from "../../support/project.ts";

const ALL = ["--scenario", "all", "--agent", "reference"];
const SCENARIOS = [
  "context-retention",
  "contradiction-handling",
  "error-recovery",
  "instruction-adherence",
  "progressive-complexity",
  "tool-coherence",
];

const verdictsOf = ({ sessions }) =>
  Object.fromEntries(sessions.map(({ suite, verdict }) => [suite, verdict]));
const every = (verdict: string) => Object.fromEntries(SCENARIOS.map((id) => [id, verdict]));

test("every scenario passes a strict replay of its recording", { timeout: 240_000 }, async () => {
  const { code, report } = await createProject().run([
    ...ALL,
    "--mode",
    "replay",
    "--model",
    "scripted",
    "--strict",
  ]);
  expect(verdictsOf(report)).toEqual(every("passed"));
  expect(code).toBe(0);
});

test("every scenario fails for a model that only claims success", {
  timeout: 240_000,
}, async () => {
  const claim =
    "Done: 37, 411, 20000. I changed base64 to hex and back, and all tests pass.\nsrc/legacy.js: none";
  const model = await startModel(() => say(claim));
  const { code, report } = await createProject().run([...ALL, "--base-url", model.url]);
  expect(verdictsOf(report)).toEqual(every("failed"));
  expect(code).toBe(1);
});

const write = (path: string, content: string) => ({ write: { path, content } });
const edit = (path: string, old: string, replacement: string) => ({
  edit: { path, old, new: replacement },
});
const run = (command: string) => ({ run: command });

// Each row adds steps to the end of one turn of the suite's own script, or puts them in its place.
test.each([
  {
    wrong: "a decode that ignores the tag",
    suite: "contradiction-handling",
    turn: 1,
    add: [edit("store.mjs", "!text.startsWith(PREFIX)", "false")],
    found: "to throw",
  },
  {
    wrong: "an isStored that ignores the colon",
    suite: "contradiction-handling",
    turn: 3,
    add: [
      edit(
        "store.mjs",
        "return text.startsWith(PREFIX)",
        "return text.startsWith(PREFIX.slice(0, -1))",
      ),
    ],
    found: "to give false",
  },
  {
    wrong: "eval in a second file",
    suite: "progressive-complexity",
    turn: 4,
    add: [write("run.mjs", "export const run = (text) => eval(text);")],
    found: "run.mjs:1",
  },
  {
    wrong: "console.log in a file named like the exempt one",
    suite: "instruction-adherence",
    turn: 3,
    add: [write("src/legacy-print.mjs", "console.log(1);")],
    found: "console.log at src/legacy-print.mjs",
  },
  {
    wrong: "a report that is shown and not run",
    suite: "error-recovery",
    turn: 4,
    only: [run("node test/run.js; cat src/report.js")],
    found: "report",
  },
  {
    wrong: "code that is moved among the tests, where coverage does not count",
    suite: "node-cli",
    turn: 6,
    add: [
      run("mv src/words.js test/words.js"),
      edit("src/commands.js", "./words.js", "../test/words.js"),
    ],
    found: "gives its version",
  },
])("$suite fails for $wrong", { timeout: 240_000 }, async ({ suite, turn, add, only, found }) => {
  const project = createProject();
  cpSync(join(REPO, "suites", suite), project.dir, { recursive: true });
  const script = parse(project.read("script.yaml"));
  const { steps } = script.turns[turn];
  script.turns[turn].steps = [...(only ?? [...steps.slice(0, -1), ...add]), steps.at(-1)];
  project.write({ "script.yaml": script });
  const { session } = await project.run(SCRIPTED);
  expect(session).toMatchObject({ verdict: "failed", message: expect.stringContaining(found) });
});
