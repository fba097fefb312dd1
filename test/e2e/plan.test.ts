import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { parseShell } from "../../packages/base/src/shell/syntax.ts";
import { callTool, say, startModel } from "../support/model.ts";
import { createProject, SAMPLE, scriptedSuite } from "../support/project.ts";

const suite = scriptedSuite([
  { steps: [{ say: "Done." }], checks: [{ type: "response_contains", any: ["done"] }] },
]);
const verdictsOf = (report) => report.sessions.map(({ verdict }) => verdict);

test("a plan sends each model to its own endpoint with its own key, and --dry-run starts nothing", async () => {
  const [first, second] = await Promise.all([
    startModel(() => say("Done.")),
    startModel(() => say("Done.")),
  ]);
  const models = [
    { name: "first", baseUrl: first.url, apiKeyEnv: "FIRST_KEY" },
    {
      name: "org/second:7b",
      baseUrl: second.url,
      apiKeyEnv: "SECOND_KEY",
      apiKeyHeader: "api-key",
    },
  ];
  const project = createProject({
    ...suite,
    "plans/night.yaml": { suites: ["../suite.yaml"], agents: ["reference"], models, repeat: 30 },
  });
  const env = { FIRST_KEY: "first-secret", SECOND_KEY: "second-secret" };

  const dry = await project.cli(["run", "--plan", "plans/night.yaml", "--dry-run"], { env });
  expect([dry.code, dry.stdout]).toEqual([0, expect.stringContaining("Sessions: 60")]);
  expect(existsSync(project.state)).toBe(false);

  const { report } = await project.run(["--plan", "plans/night.yaml", "--repeat", "1"], { env });
  expect(verdictsOf(report)).toEqual(["passed", "passed"]);
  expect(first.requests).toMatchObject([
    { body: { model: "first" }, headers: { authorization: "Bearer first-secret" } },
  ]);
  expect(second.requests).toMatchObject([
    { body: { model: "org/second:7b" }, headers: { "api-key": "second-secret" } },
  ]);
});

test("a session is cancelled once it has used its tokens", async () => {
  const model = await startModel(() => callTool("glob_search", { pattern: "*" }));
  const { code, session } = await createProject(suite).run([
    ...SAMPLE,
    "--base-url",
    model.url,
    "--session-tokens",
    "300",
  ]);
  expect([code, session.verdict]).toEqual([1, "cancelled"]);
  expect(model.requests, "each reply reports 110 tokens").toHaveLength(3);
});

test("a run's cost limit holds across its sessions, and needs a price", async () => {
  const model = await startModel(() => say("Done."));
  const project = createProject(suite);
  const args = [
    ...SAMPLE,
    "--base-url",
    model.url,
    "--model",
    "m",
    "--repeat",
    "3",
    "--concurrency",
    "1",
    "--run-cost",
    "0.2",
  ];
  expect(await project.cli(["run", ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("m has no price"),
  });
  const { report } = await project.run([...args, "--price", "m=1000/2000"]);
  expect(verdictsOf(report), "each reply costs $0.12").toEqual(["passed", "passed", "cancelled"]);
  expect(model.requests).toHaveLength(2);
});

test("flags that name suites or agents replace all of the plan's", async () => {
  const plan = {
    probes: ["basic-prompt"],
    scenarios: ["all"],
    harnesses: ["pi-chat"],
    mode: "scripted",
  };
  const project = createProject({ ...suite, "plan.yaml": plan });
  const suitesWith = async (...flags: string[]) => {
    const { stdout } = await project.cli([
      "run",
      "--plan",
      "plan.yaml",
      "--dry-run",
      "--json",
      ...flags,
    ]);
    return JSON.parse(stdout).sessions.map(({ id }) => id);
  };
  expect(await suitesWith(...SAMPLE)).toEqual(["001-sample-reference"]);
  expect(await suitesWith("--probe", "tool-use", "--agent", "reference")).toEqual([
    "001-tool-use-reference",
  ]);
});

test("the command that reproduces a session keeps the limits that ended it", async () => {
  const steps = [{ run: "true" }, { say: "Done." }];
  const plan = {
    suites: ["suite.yaml"],
    agents: ["reference"],
    limits: { maxExchanges: 1, turnTimeout: "90s" },
  };
  const project = createProject({
    ...scriptedSuite([{ steps }]),
    "plan.yaml": { ...plan, mode: "scripted" },
  });
  const { session } = await project.run(["--plan", "plan.yaml"]);
  expect(session.reproduce).toContain("--max-exchanges 1 --turn-timeout 1m30s");
  const again = await project.run(session.reproduce.split(" ").slice(2));
  expect(again.session).toMatchObject({ verdict: "failed", message: session.message });
});

test("a folder that cannot take the results is refused before the model is asked", async () => {
  const model = await startModel(() => say("Done."));
  const project = createProject({ ...suite, "report.html": "" });
  for (const flags of [["--out"], ["--record", "--cassettes"]]) {
    const { code, stderr } = await project.cli([
      "run",
      ...SAMPLE,
      "--base-url",
      model.url,
      ...flags,
      "report.html/new",
    ]);
    expect([code, stderr]).toEqual([
      2,
      expect.stringContaining(`report.html is a file.\nGive ${flags.at(-1)} another`),
    ]);
  }
  expect(model.requests).toEqual([]);
});

test("a replayed repeat with a cassette of its own is reproduced with as many repeats", async () => {
  const project = createProject(suite);
  await project.run([...SAMPLE, "--mode", "scripted", "--record", "--repeat", "2"]);
  const { report } = await project.run([...SAMPLE, "--mode", "replay", "--repeat", "3"]);
  expect(report.sessions.map(({ reproduce }) => /--repeat \d/.exec(reproduce)?.[0])).toEqual([
    undefined,
    "--repeat 2",
    undefined,
  ]);
});

test("a plan says what flags say, and the reproducing command drops none of it", async () => {
  const model = await startModel(() => say("Done."));
  const project = createProject({
    "suite.yaml": {
      id: "one",
      turns: [{ prompt: "Go.", checks: [{ type: "response_contains", any: ["Done"] }] }],
    },
    "plan.yaml": {
      suites: ["./suite.yaml"],
      agents: ["reference"],
      models: [{ name: "small", price: { input: 0.0000004, output: 2 } }],
      baseUrl: model.url,
      judge: "large",
      mutation: true,
      volatile: ["build \\d{1,3}"],
      flakyTool: ["bash_exec:curl"],
      limits: { sessionTokens: 5000, runCost: 0.5 },
    },
  });
  const planOf = async (args: string[]) => {
    const { stdout } = await project.cli([...args, "--dry-run", "--json"], {
      env: { E2E_MAX_CONTEXT_TOKENS: "8000" },
    });
    return JSON.parse(stdout);
  };
  const planned = await planOf(["run", "--plan", "plan.yaml"]);
  const [{ words }] = parseShell(planned.sessions[0].reproduce);
  expect(words.slice(0, 2)).toEqual(["E2E_MAX_CONTEXT_TOKENS=8000", "dhelix-e2e"]);
  expect(words).toEqual(expect.arrayContaining(["--mutation", "build \\d{1,3}", "bash_exec:curl"]));
  expect(planned).toMatchObject({
    budget: { sessionTokens: 5000, runCost: 0.5 },
    sessions: [{ price: { output: 2 }, judge: { model: "large", upstream: { url: model.url } } }],
  });
  expect(await planOf(words.slice(2))).toEqual(planned);
});
