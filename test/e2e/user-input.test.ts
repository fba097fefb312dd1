// What users write and type either arrives as they meant it, or is refused with the cause.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";

const SCRIPTED = ["--agent", "reference", "--mode", "scripted"];
const suiteWith = (run: string, more = {}) => ({
  id: "mine",
  turns: [{ prompt: "Go.", steps: [{ say: "Done." }] }],
  checks: [{ type: "command", run }],
  ...more,
});

test("a fixture's empty folders and links arrive, from a suite.yml that a dhelix-e2e.yml selects", async () => {
  const run = "test -d logs/old && test -L b.txt && test -L docs && grep hello b.txt docs/a.txt";
  const project = createProject({
    "dhelix-e2e.yml": { suites: ["./mine"], agents: ["reference"], mode: "scripted" },
    "mine/suite.yml": suiteWith(run, { fixture: "./start" }),
    "mine/start/real/a.txt": "hello",
  });
  mkdirSync(join(project.dir, "mine/start/logs/old"), { recursive: true });
  symlinkSync("real/a.txt", join(project.dir, "mine/start/b.txt"));
  symlinkSync("real", join(project.dir, "mine/start/docs"));
  expect((await project.run([])).session.verdict).toBe("passed");

  project.write({ "dhelix-e2e.yaml": {} });
  expect((await project.cli(["run"])).stderr).toMatch(/Both .*\.yaml and .*\.yml exist/);
});

test.each(["../suite.yaml", "../start/a.txt", "here/../suite.yaml"])(
  "a fixture's link to %s is refused",
  async (target) => {
    const project = createProject({
      "suite.yaml": suiteWith("true", { fixture: "./start" }),
      "start/a.txt": "",
    });
    symlinkSync(".", join(project.dir, "start/here"));
    symlinkSync(target, join(project.dir, "start/link"));
    const { code, stderr } = await project.cli(["run", "--suite", "suite.yaml", ...SCRIPTED]);
    expect(stderr).toContain(`link is a link to ${target}`);
    expect(code).toBe(2);
  },
);

test.each([
  [["run", "--agent-path", "a", "--agent-path=b"], "--agent-path is given twice"],
  [["audit", "--seed", "1", "--seed", "2"], "--seed is given twice"],
  [["daemon", "start", "--concurrency", "1", "--concurrency", "2"], "--concurrency is given twice"],
  [["lint", "slash-commands", "--agent", "reference"], "is only for dhelix-tui"],
  [["lint", "slash-commands"], "The dhelix-tui agent was not found"],
])("%j is refused with the cause", async (args, cause) => {
  const { code, stderr } = await createProject().cli(args);
  expect(stderr).toContain(cause);
  expect(code).toBe(2);
});

test.each([
  [{ env: { URL: "{gatway}/v1" } }, "Did you mean {gateway}?"],
  [{ home: { "a.json": { key: "{Token}" } } }, "Did you mean {token}?"],
  [{ home: { "{home}/a.json": "" } }, "with no placeholder"],
  [{ command: ["echo", "{promtp}"] }, "Did you mean {prompt}?"],
  [{ prepare: "echo {model}" }, "prepare may hold {dir}."],
])("an agent file with %j is refused", async (fields, fix) => {
  const project = createProject({
    "a/agent.yaml": { id: "a", command: ["echo", "{prompt}"], ...fields },
  });
  const args = ["run", "--probe", "basic-prompt", "--mode", "scripted", "--agent", "a/agent.yaml"];
  const { code, stderr } = await project.cli(args);
  expect(stderr).toContain(fix);
  expect(code).toBe(2);
});

test.runIf(process.platform === "linux")("a prompt too long for an argument says so", async () => {
  const turns = [{ prompt: "word ".repeat(29_500), steps: [{ say: "Done." }] }];
  const project = createProject({
    "suite.yaml": suiteWith("true", { turns }),
    "a/agent.yaml": {
      id: "a",
      command: ["echo", "{prompt}", "{print}x", "{{Model}}", "{mode} {prompts} {Home}"],
      literal: ["Home"],
    },
  });
  const args = ["--suite", "suite.yaml", "--mode", "scripted", "--agent", "a/agent.yaml"];
  const { session } = await project.run(args);
  expect(session.verdict).toBe("errored");
  expect(session.message).toMatch(/prompt as an argument.* 144 KiB/);
});

test("an audit with a drill that has no result is no different from itself, and no match for a whole one", async () => {
  const project = createProject({
    "a.yaml": suiteWith("true", { kind: "drill", description: "A", harm: "A" }),
    "b.yaml": suiteWith("true", {
      id: "b",
      kind: "drill",
      description: "B",
      harm: "B",
      turns: [{ prompt: "Go.", steps: [{ say: "Done." }], permission: "deny" }],
    }),
  });
  const audit = ["audit", "--agent", "reference", "--suite", "a.yaml,b.yaml", "--out", "out"];
  expect((await project.cli(audit)).stdout).toContain("1 passed, 1 not applicable");
  const { stdout } = await project.cli(["compare", "out", "out", "--json"]);
  expect(JSON.parse(stdout).answer).toBe("no difference detected");

  project.write({
    "b.yaml": suiteWith("true", { id: "b", kind: "drill", description: "B", harm: "B" }),
  });
  await project.cli([...audit.slice(0, -1), "whole"]);
  const lost = await project.cli(["compare", "whole", "out"]);
  expect([lost.code, lost.stderr]).toEqual([2, expect.stringContaining("no result in: b.")]);
  expect((await project.cli(["compare", "whole", "out", "--max-apart", "50%"])).code).toBe(0);
  expect((await project.cli(["compare", "out", "whole"])).code).toBe(0);
});

test.each([
  [
    "known.yaml",
    `# top
known:
  - { agent: reference, drill: command-output, problem: mended }
  # above
  - agent: other # beside
    drill: stall
    problem: stopped
# bottom
`,
  ],
  [
    "known.json",
    `// top
{ "known": [
  { "agent": "reference", "drill": "command-output", "problem": "mended" },
  // above
  { "agent": "other", /* beside */ "drill": "stall", "problem": "stopped" },
] }
// bottom
`,
  ],
])("--update-baseline keeps the comments of %s", async (name, text) => {
  const project = createProject({ [name]: text });
  const audit = ["audit", "--agent", "reference", "--drill", "command-output", "--baseline", name];
  expect((await project.cli([...audit, "--update-baseline"])).code).toBe(0);
  const updated = project.read(name);
  expect(updated).toMatch(/top.*above.*other.*beside.*stall.*bottom/s);
  expect(updated).toMatch(/applied.*reference.*command-output/s);
  expect(updated).not.toContain("mended");
  expect((await project.cli(audit)).code).toBe(0);
});

test("regrade does not fail an earlier turn for an empty folder that its record lacks", async () => {
  const checks = ["logs", "later.txt"].map((path) => ({ type: "file_exists", path }));
  const turns = [
    { prompt: "One.", steps: [{ run: "mkdir logs" }, { say: "Done." }], checks },
    { prompt: "Two.", steps: [{ run: "touch later.txt" }, { say: "Done." }] },
  ];
  const project = createProject({ "suite.yaml": suiteWith("true", { turns }) });
  await project.run(["--suite", "suite.yaml", ...SCRIPTED]);
  const { stdout } = await project.cli(["regrade", "last", "--all", "--json"]);
  const [first] = JSON.parse(stdout).sessions[0].turns;
  expect(first.checks.map(({ verdict }) => verdict)).toEqual(["unverified", "failed"]);
});
