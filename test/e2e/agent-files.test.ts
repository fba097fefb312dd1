import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { createProject, scriptedSuite } from "../support/project.ts";

// It reads its address from a file in HOME, has no tools, keeps a log in the workspace, and resumes only when told to.
const BLOCK_AGENT = String.raw`
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
const [prompt, resume] = process.argv.slice(2);
const load = (name) => JSON.parse(readFileSync(process.env.HOME + "/" + name, "utf8"));
const { url, key } = load(".mine/config.json");
const messages = [...(resume ? load("history") : []), { role: "user", content: prompt }];
const body = JSON.stringify({ model: "m", messages });
const response = await fetch(url, { method: "POST", headers: { authorization: "Bearer " + key }, body });
const { message } = (await response.json()).choices[0];
for (const [, path, text] of message.content.matchAll(/^(\S+)\n\x60{3}\n(.*?)\x60{3}/gms)) writeFileSync(path, text);
writeFileSync(process.env.HOME + "/history", JSON.stringify([...messages, message]));
appendFileSync(".mine.log", prompt);
console.log("> " + prompt + "\n" + message.content);
`;
const COMMAND = ["node", "{dir}/agent.mjs", "{prompt}"];
const BARE = {
  id: "mine",
  command: COMMAND,
  home: { ".mine/config.json": { url: "{gateway}/v1/chat/completions", key: "{token}" } },
};
const WHOLE = {
  ...BARE,
  laterCommand: [...COMMAND, "--resume"],
  version: ["node", "-p", "'mine v1.2.3 (beta)'"],
  bookkeeping: [".mine.*"],
  edits: "whole",
  reply: "model",
};
const RUN = ["--suite", "suite.yaml", "--agent", "mine/agent.yaml", "--mode", "scripted"];
const SUITE = scriptedSuite(
  [
    { steps: [{ write: { path: "a.txt", content: "one\n" } }, { say: "Made." }] },
    { steps: [{ edit: { path: "a.txt", old: "one", new: "two" } }, { say: "Giving up." }] },
  ],
  {
    checks: [
      { type: "file_contains", path: "a.txt", substring: "two" },
      { type: "history_intact" },
    ],
  },
);

const projectWith = (file: object, source = BLOCK_AGENT) =>
  createProject({ ...SUITE, "mine/agent.mjs": source, "mine/agent.yaml": file });

async function diagnose(project) {
  const { code, stdout } = await project.cli(["doctor", "--agent", "mine/agent.yaml", "--json"]);
  const wrong = JSON.parse(stdout).agent.filter(({ ok }) => !ok);
  return { code, wrong: Object.fromEntries(wrong.map(({ name, detail }) => [name, detail])) };
}

test("an agent without tools is driven from its file alone", async () => {
  const project = projectWith(WHOLE);
  const { session } = await project.run(RUN);
  expect(session).toMatchObject({ verdict: "passed", agentVersion: "1.2.3" });
  const log = project.read(`../${session.dir.slice(project.root.length)}/events.jsonl`);
  expect(log).not.toContain('"path":".mine.log"');
  expect(log).toContain('"reply":"Made.');
});

test("a file in HOME is filled in its keys too, and the agent's own templates pass", async () => {
  const own = ["$" + "{model}", "{{model}}"];
  const project = projectWith(
    { ...BARE, home: { ...BARE.home, "m.json": { "{model}": own } } },
    `${BLOCK_AGENT}console.log(JSON.stringify(load("m.json")));`,
  );
  const { session } = await project.run(RUN);
  const log = project.read(`../${session.dir.slice(project.root.length)}/events.jsonl`);
  expect(log.replaceAll("\\", "")).toContain(JSON.stringify({ scripted: own }));
});

test("an agent that is a dependency of the project is launched, and asked its version", async () => {
  const project = projectWith({
    ...WHOLE,
    command: ["mine", "{dir}/agent.mjs", "{prompt}"],
    version: ["mine", "-p", "'4.5.6'"],
  });
  project.write({ "node_modules/.bin/mine": '#!/bin/sh\nexec node "$@"\n' });
  const bin = join(project.dir, "node_modules", ".bin");
  chmodSync(join(bin, "mine"), 0o755);
  const { session } = await project.run(RUN, { env: { PATH: bin + delimiter + process.env.PATH } });
  expect(session).toMatchObject({ verdict: "passed", agentVersion: "4.5.6" });
});

test("a line of output can fail a turn that exits with code 0", async () => {
  const { session } = await projectWith({ ...WHOLE, failure: { turn: "^Giving up" } }).run(RUN);
  expect(session).toMatchObject({
    verdict: "failed",
    message: "Turn 1 did not complete: the agent printed: Giving up.",
  });
});

test("doctor names what an agent file lacks", async () => {
  expect(await diagnose(projectWith({ ...BARE, laterCommand: COMMAND }))).toEqual({
    code: 2,
    wrong: {
      history: expect.stringContaining("keeps no history"),
      script: expect.stringContaining("edits: search-replace"),
    },
  });
});

test("an agent that is given no way to resume is not blamed for forgetting", async () => {
  expect(await diagnose(projectWith({ ...BARE, edits: "whole" }))).toEqual({ code: 0, wrong: {} });
});

test("an agent that takes no reply without a call is not blamed for the script", async () => {
  const source = `
    const tools = [{ type: "function", function: { name: "SaveFile", parameters: {} } }];
    const messages = [{ role: "user", content: process.argv[2] }];
    for (let tries = 0; tries < 3; tries++) {
      const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY };
      const body = JSON.stringify({ model: "m", messages, tools });
      const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body });
      await response.text();
      messages.push({ role: "user", content: "No tool call was found." });
    }`;
  expect((await diagnose(projectWith({ ...BARE, keepsHistory: false }, source))).wrong).toEqual({
    tools: expect.stringContaining("SaveFile"),
    script: expect.stringContaining("endTurn"),
  });
});

test("init writes an agent file that loads, and doctor tells a bypass from a failed launch", async () => {
  const project = createProject();
  expect((await project.cli(["init", "--agent", "mine"])).code).toBe(0);
  const starter = project.read("mine/agent.yaml");
  const withCommand = (words: string) =>
    project.write({
      "mine/agent.yaml": starter.replace('command: ["mine",', `command: [${words},`),
    });
  withCommand("echo");
  expect((await diagnose(project)).wrong).toEqual({
    gateway: expect.stringContaining("bypasses the gateway"),
  });
  withCommand(`node, -e, 'require("absent")'`);
  expect((await diagnose(project)).wrong).toEqual({
    launch: expect.stringMatching(/could not be launched.*\nError: Cannot find module 'absent'/),
  });
});
