// What counts as having sent the model the conversation so far.

import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseCassette, serializeCassette } from "../../packages/fixtures/src/cassette/codec.ts";
import { say, startModel } from "../support/model.ts";
import { createProject } from "../support/project.ts";

const AGENT = `import { appendFileSync, readFileSync } from "node:fs";
const { OPENAI_BASE_URL: url, OPENAI_API_KEY: key, HABIT } = process.env;
appendFileSync("said", process.argv[2] + "\\n");
const all = readFileSync("said", "utf8").trim().split("\\n");
const tools = [{ type: "function", function: { name: "read" } }];
async function ask(texts, offer) {
  const body = JSON.stringify({ model: "m", tools: offer, messages: texts.flatMap((content, at) => [...(at > 0 && HABIT !== "keeps only prompts" ? [{ role: "assistant", content: "Done." }] : []), { role: "user", content }]) });
  await (await fetch(url + "/chat/completions", { method: "POST", headers: { authorization: "Bearer " + key }, body })).text();
}
await ask(/remembers|keeps/.test(HABIT) ? all : all.slice(-1), tools);
if (HABIT === "only titles") await ask(all, []);
console.log("Done.");
`;

const agentThat = (HABIT: string) => ({
  "agent/agent.mjs": AGENT,
  "agent/agent.yaml": {
    id: "mine",
    calibrate: false,
    command: ["node", "{dir}/agent.mjs", "{prompt}"],
    env: { HABIT },
  },
});

test.each([
  ["remembers", ["Go on.", "Go on."], "passed"],
  ["forgets", ["Go on.", "Go on."], "failed"],
  ["keeps only prompts", ["Start.", "Go on."], "failed"],
  ["only titles", ["Start.", "Go on."], "failed"],
])("history_intact for an agent that %s, given %j, is %s", async (HABIT, prompts, verdict) => {
  const model = await startModel(() => say("Done."));
  const project = createProject({
    ...agentThat(HABIT),
    "suite.yaml": {
      id: "two",
      turns: prompts.map((prompt) => ({ prompt })),
      checks: [{ type: "history_intact" }],
    },
  });
  const flags = ["--suite", "suite.yaml", "--agent", "agent/agent.yaml", "--base-url", model.url];
  expect((await project.run(flags)).session.checks).toMatchObject([
    { type: "history_intact", verdict },
  ]);
});

test("the cassette of an agent that begins each turn afresh has no finding, as its session had none", async () => {
  const model = await startModel(() => say("Done."));
  const project = createProject({
    ...agentThat("forgets"),
    "suite.yaml": {
      id: "two",
      turns: [{ prompt: "Start." }, { prompt: "Go on." }],
      checks: [{ type: "no_findings" }],
    },
  });
  const flags = ["--suite", "suite.yaml", "--agent", "agent/agent.yaml", "--base-url", model.url];
  const { session } = await project.run([...flags, "--model", "m", "--record"]);
  expect(session.verdict).toBe("passed");
  const path = "recordings/two/mine/m.json";
  const cassette = parseCassette(project.read(path), path);
  const auditWith = async (origin: object) => {
    project.write({
      [path]: serializeCassette({ ...cassette, origin: { ...cassette.origin, ...origin } }),
    });
    return (await project.cli(["audit", "--cassettes", "recordings"])).stdout;
  };
  expect(await auditWith({})).not.toContain("history-lost");
  expect(await auditWith({ keepsHistory: undefined })).not.toContain("history-lost");
  expect(await auditWith({ keepsHistory: true })).toContain("history-lost");
  expect(await auditWith({ keepsHistory: undefined, agent: "dhelix" })).toContain("history-lost");
});

const FORGETFUL_DHELIX = `#!/usr/bin/env node
const { OPENAI_BASE_URL: url, OPENAI_API_KEY: key } = process.env;
const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: process.argv.at(-1) }] });
if (url) await fetch(url + "/chat/completions", { method: "POST", headers: { authorization: "Bearer " + key }, body });
console.log(JSON.stringify({ type: "result", text: "Done.", sessionId: "one" }));
`;

test("an agent that is meant to keep its history fails on losing it, though no check asks", async () => {
  const model = await startModel(() => say("Done."));
  const turns = ["Start.", "Go on."].map((prompt) => ({
    prompt,
    checks: [{ type: "response_contains", any: ["Done"] }],
  }));
  const project = createProject({
    "agent/dhelix.mjs": FORGETFUL_DHELIX,
    "suite.yaml": { id: "two", turns },
  });
  chmodSync(join(project.dir, "agent/dhelix.mjs"), 0o755);
  const { session } = await project.run([
    "--suite",
    "suite.yaml",
    "--agent-path",
    "agent/dhelix.mjs",
    "--base-url",
    model.url,
  ]);
  expect(session).toMatchObject({
    verdict: "failed",
    message: "Turn 1 began with none of the conversation so far.",
  });
});
