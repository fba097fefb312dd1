import { chmodSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProject, scriptedSuite } from "../support/project.ts";

// It words everything in German, asks for a title first, and keeps only the tagged part of a summary.
const AGENT = String.raw`
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
const prompt = process.argv[process.argv.indexOf("-p") + 1];
if (!process.argv.includes("-p")) process.exit(2);
const saved = process.env.HOME + "/history";
const parameters = { type: "object", properties: { command: { type: "string" } }, required: ["command"] };
const TOOLS = [{ type: "function", function: { name: "shell", parameters } }];
const system = { role: "system", content: "Du hilfst. " + (existsSync("CLAUDE.md") ? readFileSync("CLAUDE.md") : "") };
const user = (content) => ({ role: "user", content });
async function ask(messages, tools) {
  const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY };
  const body = JSON.stringify({ model: "m", messages: [system, ...messages], tools });
  const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body });
  return (await response.json()).choices[0].message;
}
let history = existsSync(saved) ? JSON.parse(readFileSync(saved, "utf8")) : [];
if (history.length === 0) await ask([user("Gib dem Ganzen einen Titel: " + prompt)]);
history.push(user("<umgebung>Linux</umgebung>\n" + prompt));
let reply = await ask(history, TOOLS);
while (reply.tool_calls?.length) {
  history.push(reply);
  for (const { id, function: call } of reply.tool_calls) {
    const { stdout, status } = spawnSync(JSON.parse(call.arguments).command ?? "false", { shell: true });
    history.push({ role: "tool", tool_call_id: id, content: stdout + "\nBeendet mit " + status });
  }
  if (JSON.stringify(history).length > (process.env.E2E_MAX_CONTEXT_TOKENS ?? 40_000) * 4) {
    const { content } = await ask([...history, user("Fasse alles Bisherige zusammen, in <notiz>")], TOOLS);
    history = [user("Weiter: " + /<notiz>(.*)<\/notiz>/s.exec(content)?.[1])];
  }
  reply = await ask(history, TOOLS);
}
writeFileSync(saved, JSON.stringify([...history, reply]));
appendFileSync(".helfer.log", "x");
console.log("Helfer eins\n" + reply.content);
`;
const FILE = "mine/agent.yaml";
const SUITE = scriptedSuite([{ steps: [{ run: "touch ran; exit 3" }, { say: "Done." }] }], {
  checks: [{ type: "file_exists", path: "ran" }],
});

test("a bare command becomes an agent file, and what is found is saved beside its comments", async () => {
  const project = createProject({ "agent.mjs": AGENT });
  const made = await project.cli(["init", "--agent", "mine", "--", "node", "agent.mjs"]);
  expect(made.code, made.stdout + made.stderr).toBe(0);
  expect(made.stdout).toMatch(/drills +ok +up to \d+ of \d+ apply/);
  expect(project.read(FILE)).toContain('command: ["node", "{dir}/../agent.mjs", "-p", "{prompt}"]');

  expect((await project.cli(["doctor", "--agent", FILE, "--write"])).code).toBe(0);
  const text = project.read(FILE);
  expect(text).toContain("# How to start your agent");
  expect(parse(text)).toMatchObject({
    keepsHistory: true,
    instructionFile: "CLAUDE.md",
    sideRequests: ["Gib dem Ganzen einen Titel:"],
    summaries: ["Fasse alles Bisherige zusammen, in"],
    summaryTags: ["notiz"],
    context: [["<umgebung>", "</umgebung>"]],
    banner: ["Helfer eins"],
    bookkeeping: [".helfer.log"],
    obeysWindow: true,
  });
  expect(text).not.toMatch(/^usesTools/m);
}, 120_000);

test("init tries again with the settings that were added to its guess, and keeps them", async () => {
  const needy = `if (!process.env.HELFER_KEY) process.exit(1);\n${AGENT}`;
  const project = createProject({ "agent.mjs": needy });
  const init = () => project.cli(["init", "--agent", "mine", "--", "node", "agent.mjs"]);
  const first = await init();
  expect(first.code).toBe(2);
  expect(first.stderr).toContain("dhelix-e2e init --agent mine -- node agent.mjs");

  const settings = 'env: { HELFER_KEY: "{token}" } # mine\n';
  project.write({ [FILE]: project.read(FILE) + settings });
  expect((await init()).code).toBe(0);
  const text = project.read(FILE);
  expect(text).toContain('command: ["node", "{dir}/../agent.mjs", "-p", "{prompt}"]');
  expect(text).toContain(settings);
  expect((await init()).stderr).toContain("already exists");
  expect(project.read(FILE)).toBe(text);
}, 120_000);

test("init names the built-in agent of a command that does not reach the gateway", async () => {
  const project = createProject({ "tools/pi": "#!/bin/sh\nexit 1\n" });
  chmodSync(join(project.dir, "tools/pi"), 0o755);
  const made = await project.cli(["init", "--agent", "mine", "--", "tools/pi", "{prompt}"]);
  expect(made.code).toBe(2);
  expect(made.stderr).toMatch(/^pi is a built-in.*audit --agent pi --agent-path tools\/pi\n$/s);
});

test("a calibration is kept until the program changes, and a replay takes its cassette's", async () => {
  const file = { id: "mine", command: ["node", "{dir}/agent.mjs", "-p", "{prompt}"] };
  const project = createProject({ ...SUITE, "mine/agent.mjs": AGENT, [FILE]: file });
  const flags = ["--suite", "suite.yaml", "--agent", FILE, "--mode"];
  const { session } = await project.run([...flags, "scripted", "--record"]);
  const folder = join(dirname(session.dir), "../../../calibrations");
  await project.run([...flags, "scripted"]);
  expect(readdirSync(folder)).toHaveLength(1);
  project.write({ "mine/agent.mjs": `${AGENT}// changed` });
  await project.run([...flags, "scripted"]);
  const kept = readdirSync(folder);
  expect(kept).toHaveLength(2);

  for (const name of kept) rmSync(join(folder, name));
  const replay = await project.run([...flags, "replay", "--strict"]);
  expect(replay.session.verdict).toBe("passed");
  expect(readdirSync(folder)).toEqual([]);
}, 120_000);

test("doctor names the host that an agent asks in place of the gateway", async () => {
  const command = ["curl", "-sSf", "-d", "{prompt}", "https://models.nowhere.invalid/v1"];
  const project = createProject({ [FILE]: { id: "mine", command } });
  const { code, stdout } = await project.cli(["doctor", "--agent", FILE]);
  expect(stdout).toContain("it tried to reach models.nowhere.invalid");
  expect(code).toBe(2);
});
