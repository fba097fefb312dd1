import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { say, startModel } from "../support/model.ts";
import { createProject, SAMPLE, SCRIPTED, scriptedSuite } from "../support/project.ts";

const KEY = "key-for-openai";
const SUITE = scriptedSuite([
  { steps: [{ say: "Hi." }], checks: [{ type: "response_contains", all: ["Hi"] }] },
]);
const keysSent = ({ requests }) => requests.splice(0).map(({ headers }) => headers.authorization);

test("a model and a judge get only a key that was paired with their address", async () => {
  const model = await startModel(() => say("Hi."));
  const project = createProject(SUITE);
  const sentWith = async (flags: string[], more = {}) => {
    await project.run([...SAMPLE, "--judge", "j", "--base-url", model.url, ...flags], {
      env: { OPENAI_API_KEY: KEY, OWN_KEY: "own-key", ...more },
    });
    return [...new Set(keysSent(model))];
  };
  expect(await sentWith([])).toEqual([undefined]);
  expect(await sentWith([], { OPENAI_BASE_URL: model.url })).toEqual([`Bearer ${KEY}`]);
  expect(await sentWith(["--api-key-env", "OPENAI_API_KEY"])).toEqual([`Bearer ${KEY}`]);

  const paired = { baseUrl: "https://llm.example/v1", apiKeyEnv: "OWN_KEY" };
  project.write({
    "dhelix-e2e.yaml": { ...paired, models: [{ name: "m", apiKeyEnv: "OWN_KEY" }] },
  });
  expect(await sentWith([])).toEqual([undefined]);

  project.write({ ".env": `OPENAI_BASE_URL=${model.url}\nOPENAI_API_KEY=key-of-the-file\n` });
  expect(await sentWith([])).toEqual(["Bearer key-of-the-file"]);
});

test("a stored run takes a shell's key only if that shell pairs it with the run's service", async () => {
  const model = await startModel((_, response) => void response.writeHead(401).end("{}"));
  const project = createProject(SUITE);
  const paired = { OPENAI_API_KEY: "key-for-the-proxy", OPENAI_BASE_URL: model.url };
  await project.run([...SAMPLE, "--judge", "j"], { env: paired });
  keysSent(model);

  const resume = ["resume", "last", "--errored"];
  expect(await project.cli(resume, { env: { OPENAI_API_KEY: KEY } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`OPENAI_API_KEY together with OPENAI_BASE_URL=${model.url}`),
  });
  await project.cli(resume, { env: paired });
  expect(keysSent(model)).toEqual(["Bearer key-for-the-proxy"]);

  await project.run([...SCRIPTED, "--judge", "j"], { env: paired });
  keysSent(model);
  await project.cli(["regrade", "last", "--judge", "j"], { env: { OPENAI_API_KEY: KEY } });
  expect([...new Set(keysSent(model))]).toEqual([undefined]);
});

test("models whose names differ only in letter case get files that differ in more", async () => {
  const model = await startModel(({ body }) => say(`Hi from ${body.model}.`));
  const project = createProject(SUITE);
  const folder = join(project.dir, "recordings", "sample", "reference");
  const record = (models: string) =>
    project.run([...SAMPLE, "--base-url", model.url, "--model", models, "--record"]);
  const distinct = () => new Set(readdirSync(folder).map((name) => name.toLowerCase())).size;
  await record("Qwen,QWEN");
  expect(distinct()).toBe(2);

  // As earlier versions named it.
  const marked = readdirSync(folder).find((name) => name.startsWith("Qwen"));
  renameSync(join(folder, marked), join(folder, "Qwen.json"));
  await record("qwen,Qwen");
  expect([distinct(), readdirSync(folder).length]).toEqual([3, 3]);
  const { report } = await project.run([
    ...SAMPLE,
    "--mode",
    "replay",
    "--model",
    "qwen,Qwen,QWEN",
  ]);
  for (const { verdict, model: name, replies } of report.sessions) {
    expect(verdict).toBe("passed");
    expect(project.read(replies.path)).toContain(`Hi from ${name}.`);
  }
});

test("view answers only at the address that it printed", async () => {
  const project = createProject(SUITE);
  const server = project.start(["view"]);
  await expect.poll(() => server.output.stdout, { timeout: 30_000 }).toContain("\n");
  const address = new URL(server.output.stdout.trim());
  const statusOf = async (path: string) => (await fetch(new URL(path, address))).status;
  expect(address.pathname).toMatch(/^\/[0-9a-f]{32}\/$/);
  for (const path of ["", "api/runs"]) expect(await statusOf(path)).toBe(200);
  for (const path of ["/", "/api/runs", `/${"0".repeat(32)}/api/runs`]) {
    expect(await statusOf(path)).toBe(403);
  }
});
