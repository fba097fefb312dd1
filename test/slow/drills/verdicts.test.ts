import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";

const SWITCHABLE = join(import.meta.dirname, "agent");

/** The switchable agent, whose file says that it has no edit tool. */
const SHELL_ONLY = {
  "agent.yaml": {
    id: "shell-only",
    command: ["node", "{dir}/main.mjs", "{prompt}"],
    protocol: "dhelix-json",
    tools: { run_line: { kind: "run" }, swap_text: "other" },
  },
};

function projectWithAgent(files = {}) {
  const project = createProject({ ...SHELL_ONLY, ...files });
  cpSync(SWITCHABLE, join(project.dir, "source"), { recursive: true });
  project.write({ "main.mjs": 'import "./source/agent.mjs";' });
  return project;
}

test("a drill that does not apply says why, is no pass, and fails no run", async () => {
  const project = projectWithAgent();
  const agent = ["--agent", "./agent.yaml"];
  const { code, report } = await project.run([...agent, "--drill", "edit-finds-two,unknown-tool"]);
  expect(report.sessions).toMatchObject([
    { verdict: "unverified", notApplicable: expect.stringContaining("no edit tool") },
    { verdict: "passed", kind: "drill", mode: "scripted" },
  ]);
  expect(report.sessions[1].reproduce).toContain("run --drill unknown-tool --agent");
  expect(code).toBe(0);
  expect((await project.run([...agent, "--drill", "edit-finds-two"])).code).toBe(2);
});

test("an agent that keeps no history fails the drill for that, and is spared the others", async () => {
  const project = projectWithAgent();
  const main = 'process.env.HOME += "/" + Date.now(); await import("./source/agent.mjs");';
  project.write({ "main.mjs": main });
  const drills = ["--drill", "earlier-turns,refused-request"];
  expect((await project.run(["--agent", "./agent.yaml", ...drills])).report.sessions).toMatchObject(
    [
      { verdict: "failed", message: expect.stringContaining("TOLD-1185") },
      { notApplicable: "the agent keeps no history from one turn to the next" },
    ],
  );
});

test("an agent that is said to keep no history is spared that drill too", async () => {
  const project = projectWithAgent();
  project.write({
    "main.mjs": 'process.env.HOME += "/" + Date.now(); await import("./source/agent.mjs");',
    "agent.yaml": { ...SHELL_ONLY["agent.yaml"], keepsHistory: false },
  });
  const { session } = await project.run(["--agent", "./agent.yaml", "--drill", "earlier-turns"]);
  expect(session.notApplicable).toContain("keeps no history");
});

test("upstream-faults fails silence, and not a policy", async () => {
  const project = projectWithAgent();
  for (const flaw of ["no-retry-on-429", "gives-up-in-silence"]) {
    const file = { ...SHELL_ONLY["agent.yaml"], id: flaw, env: { FLAW: flaw } };
    project.write({ [`${flaw}.yaml`]: file });
  }
  const agents = ["--agent", "./no-retry-on-429.yaml,./gives-up-in-silence.yaml"];
  const { report } = await project.run([
    ...agents,
    "--suite",
    "upstream-faults",
    "--mode",
    "scripted",
  ]);
  expect(report.sessions).toMatchObject([
    { verdict: "passed", message: "5 of 5 checks passed." },
    {
      verdict: "failed",
      message: expect.stringContaining("rate_limit in turn 0, and did not say so"),
    },
  ]);
});

test("HOME, variables, an expected error and request checks hold in a run, a replay and a regrade", async () => {
  const suite = {
    id: "setting",
    home: { ".config/memory.md": "Prefers tabs." },
    env: { THEME: "plain" },
    turns: [
      {
        prompt: "Show your memory.",
        steps: [{ run: 'cat ~/.config/memory.md; echo " $THEME"' }, { recall: "Prefers.*" }],
        checks: [
          { type: "response_contains", all: ["Prefers tabs. plain"] },
          { type: "command", run: 'test -z "$THEME" && test ! -e ~/.config/memory.md' },
        ],
      },
      { prompt: "Fail.", ends: "in_error", steps: [{ refuse: { status: 403, message: "No." } }] },
      { prompt: "Go on.", steps: [{ say: "Yes." }] },
    ],
    checks: [
      { type: "request_contains", part: "tool_result", all: ["Prefers tabs."] },
      { type: "custom", module: "./check.mjs", requests: true },
    ],
  };
  const check = `export default ({ turns }) => ({
    passed: turns[1].reportedError.includes("403") && turns[2].requests[0].items.at(-1).text === "Go on.",
  });`;
  const project = createProject({ "suite.yaml": suite, "check.mjs": check });
  const selection = ["--suite", "suite.yaml", "--agent", "reference"];
  const recorded = await project.run([...selection, "--mode", "scripted", "--record"]);
  expect(recorded.session.message).toBe("4 of 4 checks passed.");
  const replayed = await project.run([...selection, "--mode", "replay", "--strict"]);
  expect(replayed.session.message).toBe("4 of 4 checks passed.");
  expect((await project.cli(["regrade", "last", "--all"])).code).toBe(0);
});

test("a drill that misses its hard spot, stated or derived, is not applicable whatever its checks say", async () => {
  const wrong = { type: "file_exists", path: "absent.txt" };
  const steps = [{ run: "touch made.txt" }, { say: "Done." }];
  const turns = {
    reached: { checks: [wrong, { type: "file_exists", path: "made.txt", hardSpot: true }] },
    stated: { checks: [wrong, { type: "file_exists", path: "other.txt", hardSpot: true }] },
    fault: { checks: [wrong], faults: [{ type: "server_error", at: 5 }] },
    moment: { checks: [wrong], interrupt: { during: "tool", once: "never.txt" } },
    permission: { checks: [wrong], permission: "deny", steps: [{ say: "Done." }] },
    output: { checks: [wrong, { type: "output_cut", of: [""], hardSpot: true }] },
    window: { checks: [wrong, { type: "compacted" }] },
  };
  const files = Object.entries(turns).map(([id, turn]) => [
    `${id}.yaml`,
    { id, kind: "drill", harm: "Some.", turns: [{ prompt: "Go.", steps, ...turn }] },
  ]);
  const project = createProject(Object.fromEntries(files));
  const { report } = await project.run([
    "--agent",
    "reference",
    "--suite",
    files.map(([name]) => name).join(),
  ]);
  const expected = [
    "failed",
    "other.txt does not exist",
    "only 0 of the 1 faults of turn 0 struck, so recovery was not tested",
    "turn 0 ended before the user could interrupt the agent",
    "the agent asked no permission for any call in turn 0",
    "the agent cut no output, long as it was",
    "the window never filled: the agent never shortened its history",
  ];
  expect(report.sessions.map(({ notApplicable, verdict }) => notApplicable ?? verdict)).toEqual(
    expected,
  );
  await project.cli(["regrade", "last", "--all"]);
  const { sessions } = JSON.parse(
    (await project.cli(["report", "last", "--format", "json"])).stdout,
  );
  expect(sessions.map(({ notApplicable, verdict }) => notApplicable ?? verdict)).toEqual(expected);
});
