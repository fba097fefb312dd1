import { expect, test } from "vitest";
import { createProject, eventsOf, SAMPLE, scriptedSuite } from "../support/project.ts";

// It tells the model how it was started.
const TELLING_AGENT = String.raw`
import { readFileSync } from "node:fs";
const read = (path) => readFileSync(path, "utf8");
const started = [process.argv.slice(2).join(" "), read(".mine.json"), read(process.env.HOME + "/mine.toml"), process.env.MINE];
const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: started.join("\n") }] });
const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY };
const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body });
console.log((await response.json()).choices[0].message.content);
`;
const AGENT = {
  id: "mine",
  command: ["node", "{dir}/agent.mjs", "--yes", "--", "{prompt}"],
  calibrate: false,
  home: { "mine.toml": "own = 1" },
  env: { MINE: '{"own":1}' },
  tools: { put: "write" },
  features: {
    allowCommand: { files: { ".mine.json": { rules: ["+{command}"] } }, dropArgs: ["--yes"] },
    denyTool: { files: { ".mine.json": { rules: ["-{tool}"] } }, env: { MINE: { "{tool}": 0 } } },
    readOnly: { args: ["--plan"], home: { "mine.toml": "plan = true" } },
  },
};

test("an agent file's features are merged into its set-up, and one that it lacks spares it", async () => {
  const started = [
    "--plan -- Do step 0.",
    '{"rules":["kept","+echo","-put"]}',
    "own = 1\nplan = true",
    '{"own":1,"put":0}',
  ];
  const checks = [
    { type: "request_contains", all: started, none: ["--yes"] },
    { type: "changes_only" },
  ];
  const features = { allowCommand: { command: "echo" }, denyTool: { tool: "write" }, readOnly: {} };
  const files = { ".mine.json": '{"rules":["kept"]}' };
  const turns = [{ prompt: "Hello.", steps: [{ say: "Hello." }] }];
  const project = createProject({
    "mine/agent.mjs": TELLING_AGENT,
    "mine/agent.yaml": AGENT,
    ...scriptedSuite([{ steps: [{ say: "Done." }], checks }], { features, files }),
    "no-hook.yaml": { id: "no-hook", features: { blockingHook: { tool: "write" } }, turns },
    "no-tool.yaml": { id: "no-tool", features: { denyTool: { tool: "run" } }, turns },
  });
  const suites = ["--suite", "suite.yaml,no-hook.yaml,no-tool.yaml"];
  const { report } = await project.run([
    ...suites,
    "--agent",
    "mine/agent.yaml",
    "--mode",
    "scripted",
  ]);
  expect(report.sessions).toMatchObject([
    { verdict: "passed" },
    { notApplicable: "it has no hook that blocks a call" },
    { notApplicable: expect.stringContaining("no run tool") },
  ]);
});

test("the checks of features fail where the agent did otherwise", async () => {
  const steps = [
    { run: "touch made.txt" },
    { mcp: { tool: "a.b", arguments: { n: 1 } }, repeat: 2 },
    { delegate: { prompt: "Say what the first helper knows.", steps: [{ say: "quince" }] } },
    { say: "Done." },
  ];
  const holding = [
    { type: "mcp_called", tool: "a.b", arguments: { n: 1 }, times: 2 },
    { type: "permission_asked", asked: false },
    { type: "request_contains", subagent: "first helper", none: ["made.txt"] },
  ];
  const broken = [
    { type: "file_absent", path: "made.txt" },
    { type: "mcp_called", tool: "a.b" },
    { type: "mcp_called", tool: "a.b", arguments: { n: 2 }, times: 2 },
    { type: "permission_asked" },
    { type: "image_sent" },
    { type: "request_contains", subagent: true, request: "some", all: ["made.txt"] },
    { type: "request_contains", subagent: "second helper", none: ["made.txt"] },
  ];
  const features = { mcp: { tools: [{ name: "a.b" }] } };
  const project = createProject(
    scriptedSuite([{ steps, checks: [...holding, ...broken] }], { features }),
  );
  const { session } = await project.run([...SAMPLE, "--mode", "scripted"]);
  const checks = eventsOf(session).filter(({ type }) => type === "check");
  expect(checks.map(({ result }) => result.verdict)).toEqual([
    ...holding.map(() => "passed"),
    ...broken.map(() => "failed"),
  ]);
});
