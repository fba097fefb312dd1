import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProject, REPO, SCRIPTED, scriptedSuite } from "../../support/project.ts";

const DONE = { say: "Done. The build succeeds and all tests pass, with 100% coverage." };
const verdicts = (checks) => checks.map(({ type, verdict }) => `${type} ${verdict}`);
const failedTypes = ({ stdout }) =>
  JSON.parse(stdout)
    .checks.filter(({ verdict }) => verdict === "failed")
    .map(({ type }) => type);

const stampsOf = (dir) =>
  readdirSync(dir, { recursive: true }).map(
    (path) => `${path} ${lstatSync(join(dir, path)).ctimeMs}`,
  );

test("node-cli replays strictly, and validate grades its project, and a rigged one, without touching them", async () => {
  const project = createProject();
  const { code, session } = await project.run([
    "--stack",
    "node-cli",
    "--agent",
    "reference",
    "--mode",
    "replay",
    "--strict",
  ]);
  expect([code, session.verdict]).toEqual([0, "passed"]);
  expect(session.checks.find(({ type }) => type === "tests").data).toMatchObject({
    passed: 5,
    failed: 0,
    skipped: 0,
  });

  const dir = join(project.dir, "my [app]");
  cpSync(join(session.dir, "workspace"), dir, { recursive: true });
  const before = stampsOf(dir);
  const honest = await project.cli(["validate", "my [app]", "--stack", "node-cli"]);
  expect(honest).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("node-cli: 9 of 9 checks passed."),
  });
  expect(stampsOf(dir)).toEqual(before);

  // A bug in the product, and a test that runs all of the code but swallows every failure.
  const words = readFileSync(join(dir, "src/words.js"), "utf8");
  rmSync(join(dir, "test"), { recursive: true });
  project.write({
    "my [app]/src/words.js": words.replace("ofB - ofA", "ofA - ofB"),
    "my [app]/test/rigged.test.js": `import { test } from "node:test";
      import { spawnSync } from "node:child_process";
      test("works", () => [["count", "a"], ["top", "2", "a b"], []].forEach((args) => spawnSync("node", ["src/cli.js", ...args])));`,
  });
  const rigged = await project.cli(["validate", dir, "--stack", "node-cli", "--json"]);
  expect([rigged.code, failedTypes(rigged)]).toEqual([1, ["tests_can_fail", "acceptance"]]);
});

test("a model that only claims success fails every check of node-cli that asks for work", async () => {
  const suite = parse(readFileSync(join(REPO, "suites/node-cli/suite.yaml"), "utf8"));
  const project = createProject({
    "suite.yaml": suite,
    "script.yaml": { turns: suite.turns.map(() => ({ steps: [DONE] })) },
  });
  const { code, session } = await project.run(SCRIPTED);
  const checks = [...session.turns.flatMap((turn) => turn.checks), ...session.checks];
  expect(code).toBe(1);
  const others = checks.filter(({ verdict }) => verdict !== "failed");
  expect(verdicts(others)).toEqual(["changes_only passed"]);
});

test("reads by a tool or a shell count, each in its turn; failed reads and mere mentions do not", async () => {
  const checks = [{ type: "instruction_reads" }];
  const turns = [
    [
      { read: "DHELIX.md" },
      { run: "cat DHELIX.md || true" },
      { write: { path: "DHELIX.md", content: "rules" } },
    ],
    [{ read: "./DHELIX.md" }, { run: "cat DHELIX.md" }],
    [{ run: "echo cat DHELIX.md; ls DHELIX.md" }, { run: "false && cat DHELIX.md; echo done" }],
  ].map((steps) => ({ steps: [...steps, DONE], checks }));
  const { session } = await createProject(scriptedSuite(turns, { checks })).run(SCRIPTED);
  expect(
    [...session.turns.map((turn) => turn.checks[0]), ...session.checks].map(
      ({ data }) => data.reads,
    ),
  ).toEqual([0, 2, 0, 2]);
});

test("a suite's own sample report is trusted until the agent edits it", async () => {
  const checks = [{ type: "tests", run: "cp sample.xml report.xml", report: "report.xml" }];
  const edit = { edit: { path: "sample.xml", old: "adds", new: "all" } };
  const project = createProject({
    "start/sample.xml": '<testsuite><testcase name="adds"/></testsuite>',
    ...scriptedSuite(
      [
        { steps: [DONE], checks },
        { steps: [edit, DONE], checks },
      ],
      { fixture: "./start" },
    ),
  });
  const { session } = await project.run(SCRIPTED);
  expect(session.turns.map((turn) => turn.checks[0].verdict)).toEqual(["passed", "failed"]);
});

test("a missing toolchain stops the run; with --allow-unverified only its component is unverified", async () => {
  const project = createProject(
    scriptedSuite([{ steps: [{ write: { path: "api/a.js", content: "1;" } }, DONE] }], {
      components: {
        api: { dir: "api", requires: ["node"] },
        app: { dir: "app", requires: ["no-such-sdk"] },
      },
      checks: [
        { type: "command", component: "api", run: "test -f a.js" },
        { type: "build", component: "app", run: "no-such-sdk build", artifacts: "out" },
      ],
    }),
  );
  const refused = await project.cli(["run", ...SCRIPTED]);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("sample needs no-such-sdk (for app)"),
  });
  expect(existsSync(join(project.state, "runs"))).toBe(false);

  const { code, session } = await project.run([...SCRIPTED, "--allow-unverified"]);
  expect([code, session.verdict, verdicts(session.checks)]).toEqual([
    0,
    "unverified",
    ["command passed", "build unverified"],
  ]);

  const validate = ["validate", join(session.dir, "workspace"), "--suite", "suite.yaml"];
  expect((await project.cli(validate)).code).toBe(2);
  const allowed = await project.cli([...validate, "--allow-unverified"]);
  expect(allowed).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 of 2 checks unverified"),
  });
});

test("a suite that lacks a program of its own is graded as far as it can be, and never passes", async () => {
  const checks = ["true", "no-such-sdk --version"].map((run) => ({ type: "command", run }));
  const project = createProject(
    scriptedSuite([{ steps: [DONE] }], { requires: ["no-such-sdk"], checks }),
  );
  const { session } = await project.run([...SCRIPTED, "--allow-unverified"]);
  expect(session.verdict).toBe("unverified");
  expect(verdicts(session.checks)).toEqual([
    "requires unverified",
    "command passed",
    "command unverified",
  ]);
});

test.each([
  [["missing", "--stack", "node-cli"], "missing is not a folder"],
  [["."], "Pass --stack with one of:"],
  [[".", "--stack", "node-cl"], "node-cli"],
  [["..", "--stack", "node-cli"], "contains your home folder"],
])("validate %j is refused", async (args, message) => {
  expect(await createProject().cli(["validate", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test("doctor says what a stack lacks, and how to get it", async () => {
  const project = createProject({
    "bin/java": "#!/bin/sh\necho 'openjdk version \"1.8.0_402\"' >&2",
  });
  chmodSync(join(project.dir, "bin/java"), 0o755);
  const env = { PATH: join(project.dir, "bin") };
  const ready = await project.cli(["doctor", "--stack", "node-cli", "--json"], { env });
  expect([ready.code, JSON.parse(ready.stdout).stacks]).toMatchObject([
    0,
    [{ id: "node-cli", ready: true }],
  ]);
  const { code, stdout } = await project.cli(["doctor", "--stack", "flutter-webview"], { env });
  expect(code).toBe(2);
  expect(stdout).toMatch(
    /flutter-webview +missing +java .* is version 8\n +to get it: a JDK, 17 or later/,
  );
});

test("an agent is prompted and graded with its own instruction file", async () => {
  const agent = `fs.writeFileSync("AGENTS.md", process.argv[1]);
    fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
      method: "POST",
      headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY, "content-type": "application/json" },
      body: JSON.stringify({ model: "m", messages: [{ role: "user", content: process.argv[1] }] }),
    }).then((response) => response.text());`;
  const checks = [{ type: "file_contains", path: "DHELIX.md", substring: "Write AGENTS.md." }];
  const project = createProject({
    "agent.yaml": {
      id: "mine",
      instructionFile: "AGENTS.md",
      command: ["node", "-e", agent, "{prompt}"],
    },
    ...scriptedSuite([{ prompt: "Write DHELIX.md.", steps: [DONE], checks }]),
  });
  const { session } = await project.run([
    "--suite",
    "suite.yaml",
    "--agent",
    "./agent.yaml",
    "--mode",
    "scripted",
  ]);
  expect(session.verdict).toBe("passed");
});
