import { readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createQueueProject, startGatedModel, startNotesModel } from "../../support/queue.ts";

/** Asks the model once, and writes the notes with the word that it imports. */
const agentImporting = (path: string) => `import { writeFileSync } from "node:fs";
import { word } from "${path}";
const reply = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
  method: "POST",
  headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY },
  body: JSON.stringify({ model: "m", messages: [{ role: "user", content: process.argv[2] }] }),
});
if (!reply.ok) process.exit(1);
await reply.text();
for (const turn of [0, 1]) writeFileSync("note-" + turn + ".txt", word);`;
const WORD = 'export const word = "chat-1";';
const MINE = ["--suite", "suite.yaml", "--agent", "mine/agent.yaml"];

test("a snapshot lives as long as its run, for --errored and --repeat", async () => {
  const project = createQueueProject({
    "mine/agent.yaml": { id: "mine", command: ["node", "{dir}/agent.mjs", "{prompt}"] },
    "mine/agent.mjs": agentImporting("./word.mjs"),
    "mine/word.mjs": WORD,
  });
  let isRefusing = true;
  const model = await startNotesModel((_place, _request, response) => {
    if (isRefusing) response.writeHead(401).end("{}");
  });
  const snapshots = join(project.state, "snapshots");
  async function pruneLater(...flags: string[]) {
    for (const name of readdirSync(snapshots)) utimesSync(join(snapshots, name), 0, 0);
    await project.ok(["prune", ...flags]);
  }
  await project.cli(["enqueue", ...MINE, "--base-url", model.url, "--follow"]);
  expect((await project.report("last")).verdict).toBe("errored");
  rmSync(join(project.dir, "mine"), { recursive: true });
  isRefusing = false;

  await pruneLater();
  await project.ok(["resume", "last", "--errored", "--follow"]);
  await pruneLater();
  // A daemon also tidies up as it starts.
  await project.ok(["daemon", "stop"]);
  await project.ok(["resume", "last", "--repeat", "2", "--follow"]);
  expect((await project.json(["status", "last", "--json"])).counts).toEqual({ passed: 2 });

  await pruneLater("--older-than", "0");
  expect(readdirSync(snapshots)).toEqual([]);
});

test("what an agent file names beside its folder is frozen with it, and leads where it did", async () => {
  const project = createQueueProject({
    "build/agent.mjs": agentImporting("../lib/word.mjs"),
    "lib/word.mjs": WORD,
  });
  project.write({
    "mine/agent.yaml": {
      id: "mine",
      command: ["node", "{dir}/../build/agent.mjs", "{prompt}"],
      readable: ["../build", join(project.dir, "lib")],
    },
  });
  const direct = await project.run([...MINE, "--base-url", (await startNotesModel()).url]);
  expect(direct.session.verdict).toBe("passed");

  const model = await startGatedModel(0);
  await project.enqueue([...MINE, "--base-url", model.url]);
  project.write({ "build/agent.mjs": "process.exit(1);" });
  model.gate.open();
  await project.ok(["tail", "last"]);
});

test("a session whose installed agent was replaced is errored, and not reported under the old version", async () => {
  const version = (number: string) => ({
    "node_modules/dhelix/package.json": { name: "dhelix", version: number },
    "node_modules/dhelix/bin/dhelix.mjs": "",
  });
  const project = createQueueProject(version("1.0.0"));
  const { url } = await startNotesModel();
  const agent = ["--agent-path", "node_modules/dhelix", "--base-url", url];
  await project.enqueue(["--suite", "suite.yaml", ...agent, "--queue", "later"]);
  await project.ok(["daemon", "stop"]);
  project.write(version("2.0.0"));
  await project.ok(["daemon", "start", "--queue", "later"]);
  await project.cli(["tail", "last"]);
  const report = await project.report("last");
  expect(report.verdict).toBe("errored");
  expect(JSON.stringify(report)).toMatch(/needs dhelix 1\.0\.0, and \S+ has 2\.0\.0/);
});
