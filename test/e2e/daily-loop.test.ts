import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agentCatalog } from "../../packages/agents/src/catalog.ts";
import { yamlOf } from "../../packages/base/src/input/yaml-writing.ts";
import { resolveLimits } from "../../packages/core/src/domain/limits.ts";
import { suiteFileOf, workspacePathFor } from "../../packages/core/src/run/freeze/freeze.ts";
import { NeutralScript } from "../../packages/core/src/run/freeze/neutral-script.ts";
import { findProjectFile, withFiles } from "../../packages/core/src/run/options/plan-file.ts";
import { planRun } from "../../packages/core/src/run/planning/plan.ts";
import { loadSuiteFile } from "../../packages/core/src/suite/load.ts";
import { plugins } from "../support/plugins.ts";
import { createProject, SCRIPTED, scriptedSuite } from "../support/project.ts";
import { ONCE_SUITE, tinyAgent } from "../support/tiny-agent.ts";

test("a bare `run` replays the project, and accepting its drift lets a strict replay pass", async () => {
  const project = createProject({
    ...tinyAgent("agent"),
    "e2e/once.yaml": ONCE_SUITE,
    ".git/HEAD": "",
    "dhelix-e2e.yaml": {
      suites: ["e2e/once.yaml"],
      agents: ["agent/agent.yaml"],
      mode: "replay",
      strictOn: ["settings"],
    },
  });
  const path = "recordings/once/tiny/scripted.json";
  const inSubfolder = { cwd: join(project.dir, "e2e") };
  const recorded = await project.run(["--mode", "scripted", "--record"], inSubfolder);
  expect(recorded.stderr).toContain("Using the defaults in ../dhelix-e2e.yaml");
  const before = project.read(path);

  project.write(tinyAgent("agent", { system: "Be short.", effort: "low" }));
  expect((await project.run([])).session.divergence.field).toBe("settings");
  expect(await project.cli(["cassette", "accept", "last"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("--strict-on none"),
  });
  expect(project.read(path)).toBe(before);

  expect((await project.run(["--strict-on", "none"])).session.drift).toHaveLength(2);
  project.write({ [path]: before.replace("Added.", "Edited.") });
  expect((await project.cli(["cassette", "accept", "last"])).stdout).toContain(
    "has changed since this run",
  );
  project.write({ [path]: before });
  expect((await project.cli(["cassette", "accept", "last"])).code).toBe(0);
  const { session } = await project.run(["--strict"]);
  expect([session.verdict, session.drift]).toEqual(["passed", []]);
  expect(session.replies.origin.accepted.agentVersion).toBe(session.agentVersion);
});

test("a session's command reproduces it, whatever the project's file says", async () => {
  const project = createProject({
    ...tinyAgent("agent"),
    "once.yaml": ONCE_SUITE,
    "dhelix-e2e.yaml": { repeat: 2, record: true, limits: { maxExchanges: 1 } },
  });
  const flags = ["--suite", "once.yaml", "--agent", "agent/agent.yaml", "--mode", "scripted"];
  for (const [more, verdict] of [
    [["--ignore-project"], "passed"],
    [["--cassettes", "kept"], "failed"],
  ]) {
    const { session } = await project.run([...flags, ...more]);
    const { report } = await project.run(session.reproduce.split(" ").slice(2));
    expect(session.verdict).toBe(verdict);
    expect(report.sessions.map((again) => again.verdict)).toEqual([verdict]);
  }
  expect(existsSync(join(project.dir, "recordings"))).toBe(false);
});

test("the command that records a missing cassette names the key's own service, without secrets", async () => {
  const project = createProject({
    ...tinyAgent("agent"),
    "ask.yaml": { id: "ask", turns: [{ prompt: "Hi." }], checks: [{ type: "no_findings" }] },
    "dhelix-e2e.yaml": {
      suites: ["ask.yaml"],
      agents: ["agent/agent.yaml"],
      mode: "replay",
      baseUrl: "https://llm.example/v1?key=hush-hush",
      apiKeyEnv: "OWN_KEY",
    },
  });
  const { stderr } = await project.cli(["run"]);
  expect(stderr).toContain("--base-url https://llm.example/v1 --api-key-env OWN_KEY");
  expect(stderr).not.toContain("hush");
});

test("a project file is found only within the repository, and keeps its agent's path from other agents", () => {
  const project = createProject({
    "dhelix-e2e.yaml": {
      agentPath: ".",
      mode: "replay",
      scenarios: ["all"],
      repeat: 3,
      network: "none",
      limits: { processes: 9 },
    },
  });
  const inner = join(project.dir, "inner");
  mkdirSync(inner);
  expect([findProjectFile(project.dir), findProjectFile(inner)]).toEqual([
    "dhelix-e2e.yaml",
    undefined,
  ]);
  project.write({ ".git": "" });
  expect(findProjectFile(inner)).toBe("../dhelix-e2e.yaml");
  project.write({ "inner/.git": "" });
  expect(findProjectFile(inner)).toBeUndefined();

  const filled = (flags, scope = "all") =>
    withFiles({ ...flags, project: { file: join(project.dir, "dhelix-e2e.yaml"), scope } });
  expect(filled({ agents: ["dhelix-lib"], repeat: 1 })).toMatchObject({
    agentPath: project.dir,
    repeat: 1,
    mode: "replay",
  });
  expect(filled({ agents: ["claude"] }).agentPath).toBeUndefined();
  expect(filled({ drills: ["all"] }).mode).toBeUndefined();
  const forAudit = filled({}, "agent");
  expect(forAudit).toMatchObject({ agentPath: project.dir, network: "none", processes: 9 });
  expect([forAudit.scenarios, forAudit.repeat]).toEqual([undefined, undefined]);
});

test("the shards of a run hold each of its sessions once, and none is empty", async () => {
  const { env, dir: cwd } = createProject();
  const idsOf = async (shard) => {
    const request = {
      scenarios: ["context-retention"],
      agents: ["reference"],
      mode: "scripted",
      repeat: 5,
      shard,
    };
    return (
      await planRun(request, { catalog: agentCatalog, plugins, env, cwd })
    ).manifest.sessions.map(({ id }) => id);
  };
  const parts = [await idsOf("1/2"), await idsOf("2/2")];
  expect(parts.map(({ length }) => length)).toEqual([3, 2]);
  expect(parts.flat().sort()).toEqual(await idsOf(undefined));
  await expect(idsOf("6/6")).rejects.toThrow("is empty");
  for (const shard of ["0/2", "3/2", "2"])
    await expect(idsOf(shard)).rejects.toThrow("names no part");
});

test("a frozen session runs on another agent, with its files and checks, once the suite is gone", async () => {
  const steps = [
    { parallel: [{ read: "a.txt" }, { search: "one" }] },
    { edit: { path: "a.txt", old: "one", new: "two" } },
    { write: { path: "b c.txt", content: "  yes: no\n\n" } },
    { say: "Changed." },
  ];
  const checks = [{ type: "command", run: "grep two a.txt && grep 'yes: no' 'b c.txt'" }];
  const project = createProject({
    ...scriptedSuite([{ steps, checks }], { fixture: "./start" }),
    "start/a.txt": "one\n",
    ...tinyAgent("agent"),
  });
  await project.run(SCRIPTED);
  project.write({ "suite.yaml": "", "start/a.txt": "" });
  expect(await project.cli(["freeze", "last", "--out", "kept"])).toMatchObject({
    code: 0,
    stderr: "",
  });
  const { session } = await project.run([
    "--suite",
    "kept/suite.yaml",
    "--agent",
    "agent/agent.yaml",
    "--mode",
    "scripted",
  ]);
  expect([session.suite, session.verdict, session.turns[0].exchanges]).toEqual([
    "kept",
    "passed",
    4,
  ]);
  expect(await project.cli(["freeze", "last", "--out", "kept"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("already exists"),
  });
});

test("a frozen suite keeps its limits and faults, and a turn of keys or of a feature gets no prompt", async () => {
  const say = [{ say: "Done." }];
  const faults = [
    { refuse: { status: 429, message: "Slow down.", retryAfter: "1500ms" } },
    { say: "Cut", finish: "length", usage: { input: 5 } },
    { edit: { path: "a", old: "b", new: "" }, spoil: "cut" },
    {
      parallel: [{ read: { path: "a", lines: [1, 2] } }, { run: { command: "ls", timeout: "1s" } }],
    },
    { parallel: [{ find: "*" }, { mcp: { tool: "t" } }, { call: { name: "n" }, id: "x" }] },
  ].map((step, at) => ({ step, at }));
  const turns = [
    { prompt: "Begin.", steps: say },
    { prompt: "Again.", steps: say, faults },
    { use: "compact" },
    { keys: [{ type: "Go on." }, "Enter"], steps: say },
  ];
  const suite = { id: "sample", features: { compact: {} }, limits: { idleTimeout: "9s" }, turns };
  const project = createProject({ "suite.yaml": suite });
  const loaded = loadSuiteFile(join(project.dir, "suite.yaml"), plugins);
  const spec = { suite: loaded, limits: resolveLimits(loaded.limits), plan: {}, runId: "run" };

  project.write({ "kept.yaml": yamlOf(suiteFileOf(spec, "kept", turns.length)) });
  project.write({ "script.yaml": { turns: turns.map(() => ({ steps: say })) } });
  const kept = loadSuiteFile(join(project.dir, "kept.yaml"), plugins);
  expect(kept.turns).toEqual(loaded.turns);
  expect(kept.limits.idleTimeoutMs).toBe(9000);
});

test("a change that no verb repeats exactly becomes one write, and what is left out is said", () => {
  const use = (exchange, name, args, actions, failed = false) => ({
    turn: 0,
    exchange,
    name,
    arguments: JSON.stringify(args),
    actions,
    result: { failed },
  });
  const edit = (path) => [{ kind: "edit", path }];
  const toolUses = [
    use(0, "sh", {}, [
      { kind: "run", command: "cat a" },
      { kind: "read", path: "a", viaShell: true },
    ]),
    use(1, "edit", { old: "x", new: "y", replace_all: true }, edit("a")),
    use(2, "edit", { old: "y", new: "z" }, edit("a")),
    use(3, "edit", { old: "no", new: "z" }, edit("b"), true),
    use(4, "todo", {}, [{ kind: "other" }]),
    use(
      5,
      "edit",
      {
        edits: [
          { old: "1", new: "2" },
          { old: "3", new: "" },
        ],
      },
      edit("b"),
    ),
    use(6, "sh", {}, [{ kind: "run", command: "echo >> a" }]),
  ];
  const notes = [];
  const script = new NeutralScript({
    names: { content: [], old: ["old"], new: ["new"] },
    note: (note) => notes.push(note),
  });
  expect(
    script.stepsOf(
      { index: 0, toolUses, exchanges: [], reply: "Done." },
      { readText: () => "z y" },
    ),
  ).toEqual([
    { run: "cat a" },
    { read: "a" },
    { write: { path: "a", content: "z y" } },
    { edit: { path: "b", old: "1", new: "2" } },
    { edit: { path: "b", old: "3", new: "" } },
    { run: "echo >> a" },
    { say: "Done." },
  ]);
  expect(notes.join("\n")).toMatch(
    /written whole.*later commands may see a.*failed edit of b.*todo is left out/s,
  );
});

test.each([
  [".", [{ run: "cd /work/w1 && npm test" }, { run: "node /work/w1/a.js" }]],
  [".", [{ run: "cd src && ls" }, { say: "It is in /work/w1/src." }]],
  ["/workspace", [{ run: "cd /work/w1/back && make && cd /work/w1/front" }]],
  ["/workspace", [{ parallel: [{ run: "cd src" }, { run: "node /work/w1/a.js" }] }]],
  ["/workspace", [{ write: { path: "bin/a.sh", content: "cat /work/w1/data" } }]],
  ["/workspace", [{ edit: { path: "a", old: "x", new: "/work/w1/x" } }]],
])("a frozen script calls the workspace %s in %j", (path, steps) => {
  expect(workspacePathFor(steps, { workspace: "/work/w1" })).toBe(path);
});
