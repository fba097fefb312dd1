// What counts as having sent the model the conversation so far.
import { expect, test } from "vitest";
import { say, startModel } from "../support/model.ts";
import { createProject } from "../support/project.ts";

const AGENT = `import { appendFileSync, readFileSync } from "node:fs";
const { OPENAI_BASE_URL: url, OPENAI_API_KEY: key, HABIT } = process.env;
appendFileSync("said", process.argv[2] + "\\n");
const all = readFileSync("said", "utf8").trim().split("\\n");
const tools = [{ type: "function", function: { name: "read" } }];
async function ask(texts, offer) {
  const body = JSON.stringify({ model: "m", tools: offer, messages: texts.map((content) => ({ role: "user", content })) });
  await (await fetch(url + "/chat/completions", { method: "POST", headers: { authorization: "Bearer " + key }, body })).text();
}
await ask(HABIT === "remembers" ? all : all.slice(-1), tools);
if (HABIT === "only titles") await ask(all, []);
console.log("Done.");
`;

test.each([
  ["remembers", ["Go on.", "Go on."], "passed"],
  ["forgets", ["Go on.", "Go on."], "failed"],
  ["only titles", ["Start.", "Go on."], "failed"],
])("history_intact for an agent that %s, given %j, is %s", async (HABIT, prompts, verdict) => {
  const model = await startModel(() => say("Done."));
  const project = createProject({
    "agent/agent.mjs": AGENT,
    "agent/agent.yaml": { id: "mine", command: ["node", "{dir}/agent.mjs", "{prompt}"], env: { HABIT } },
    "suite.yaml": { id: "two", turns: prompts.map((prompt) => ({ prompt })), checks: [{ type: "history_intact" }] },
  });
  const flags = ["--suite", "suite.yaml", "--agent", "agent/agent.yaml", "--base-url", model.url];
  expect((await project.run(flags)).session.checks).toMatchObject([{ type: "history_intact", verdict }]);
});
