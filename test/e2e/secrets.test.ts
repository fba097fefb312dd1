import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { callTool, say, startModel } from "../support/model.ts";
import { createProject, SAMPLE, SCRIPTED, scriptedSuite } from "../support/project.ts";
import { tinyAgent } from "../support/tiny-agent.ts";

// Joined here, so that no scanner takes this file for a leak.
const awsKey = (letter: string) => ["AKIA", letter.repeat(8), "23456723"].join("");
const PASSWORD = "correct-horse-battery";
const CASSETTE = "recordings/copy/tiny/m.json";

function entriesBelow(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true });
}

/** With the sessions that a page holds packed. */
function textBelow(...folders: string[]) {
  const text = folders
    .flatMap(entriesBelow)
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
    .join("\n");
  const packed = [...text.matchAll(/id="session-\d+">([^<]+)/g)];
  return text + packed.map(([, data]) => gunzipSync(Buffer.from(data, "base64"))).join("\n");
}

test("secrets that a tool printed are written nowhere, and a replay that quotes them gets today's", async () => {
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const awsSecret = "aB3/".repeat(10);
  const vault = (id: string) =>
    `${id}\naws_secret_access_key = ${awsSecret}\npw ${PASSWORD}\n${pem}`;
  const model = await startModel(({ body: { messages } }) => {
    if (messages.length === 2) return callTool("sh", { command: "cat $VAULT" }, "c1");
    const command = `echo ${awsKey("A")} ${awsSecret} ${PASSWORD} > copy; cat copy`;
    return messages.length === 4 ? callTool("sh", { command }, "c2") : say(`It is ${awsKey("A")}.`);
  });
  const agent = tinyAgent("agent");
  const project = createProject({
    ...agent,
    "agent/agent.yaml": { ...agent["agent/agent.yaml"], env: { VAULT: "{dir}/vault" } },
    "agent/vault": vault(awsKey("A")),
    "suite.yaml": {
      id: "copy",
      turns: [{ prompt: "Copy the secrets." }],
      checks: [
        { type: "command", run: "! grep -q REDACTED copy && grep -q horse copy" },
        { type: "no_findings" },
      ],
    },
  });
  const flags = ["--suite", "suite.yaml", "--agent", "agent/agent.yaml", "--model", "m"];
  const env = { DB_PASSWORD: PASSWORD };
  const live = await project.run([...flags, "--base-url", model.url, "--record", "--out", "out"], {
    env,
  });
  expect(live.session.verdict).toBe("passed");
  expect(JSON.stringify(model.requests.at(-1).body)).not.toContain("REDACTED");
  const folders = [
    join(project.state, "runs"),
    join(project.dir, "out"),
    join(project.dir, "recordings"),
  ];
  const written = textBelow(...folders) + live.stdout + live.stderr;
  expect(written).toContain("It is AKIAREDACTED");
  for (const secret of [awsKey("A"), awsSecret, PASSWORD, `${pem}`.split("\n")[1]]) {
    expect(written.includes(secret), secret).toBe(false);
  }
  expect((await project.cli(["cassette", "verify", "--suite", "suite.yaml"], { env })).code).toBe(
    0,
  );

  const replay = async (options = {}) =>
    (await project.run([...flags, "--mode", "replay", "--strict"], options)).session;
  expect(await replay({ env })).toMatchObject({ verdict: "passed" });
  // Another key, on a machine that does not know the password for a secret.
  project.write({ "agent/vault": vault(awsKey("B")) });
  expect(await replay()).toMatchObject({ verdict: "passed" });
  // As earlier versions recorded it.
  project.write({ [CASSETTE]: project.read(CASSETTE).replace(/AKIAREDACTED\w{8}/g, awsKey("A")) });
  expect(await replay({ env })).toMatchObject({ verdict: "passed" });
});

test("a check that forbids a secret still sees it, and a starting file's stays out of --out", async () => {
  const [named, planted] = [awsKey("C"), awsKey("D")];
  const forbids = (text: string) => ({ type: "response_contains", any: ["AKIA"], none: [text] });
  const steps = [{ run: "cat keys; cp keys more; echo >> more" }, { say: `${named} ${planted}` }];
  const checks = [forbids(named), forbids(planted.slice(0, 12))];
  const project = createProject(scriptedSuite([{ steps, checks }], { files: { keys: planted } }));
  const verdicts = ({ turns }) => turns[0].checks.map(({ verdict }) => verdict);
  const { session } = await project.run([...SCRIPTED, "--record", "--out", "out"]);
  expect(verdicts(session)).toEqual(["failed", "failed"]);
  await project.cli(["regrade", "last", "--all", "--out", "again"]);
  const [regraded] = JSON.parse(project.read("again/report.json")).sessions;
  expect(verdicts(regraded)).toEqual(["failed", "failed"]);
  const replayed = await project.run([...SAMPLE, "--mode", "replay", "--strict"]);
  expect(verdicts(replayed.session)).toEqual(["failed", "failed"]);
  expect(textBelow(join(project.dir, "out")).includes(planted)).toBe(false);
});

test("--out holds no link and no name that an artifact store refuses, and loses neither", async () => {
  const project = createProject({ "host.txt": "the host's own" });
  const host = join(project.dir, "host.txt");
  const long = ":".repeat(200);
  const run = `ln -s ${host} out; ln -s . loop; mkdir 'a:b'; echo 1 > 'a:b/c?'; echo 2 > 'a%3Ab'; echo 3 > ${long}; chmod 0 'a%3Ab'`;
  const checks = [{ type: "response_contains", all: ["Done"] }];
  project.write(scriptedSuite([{ steps: [{ run }, { say: "Done." }], checks }]));
  const { code, report, session } = await project.run([...SCRIPTED, "--out", "out"]);
  expect(code).toBe(0);
  const entries = entriesBelow(join(project.dir, "out"));
  expect(entries.filter((one) => one.isSymbolicLink() || /[":<>|*?\r\n]/.test(one.name))).toEqual(
    [],
  );
  const workspace = join("out", "sessions", report.runId, session.id, "workspace");
  const shortened = entries.find(({ name }) => name.startsWith("%3A%3A")).name;
  const names = ["out%link", "loop%link", "a%3Ab/c%3F", "a%253Ab", shortened];
  expect(names.map((name) => project.read(join(workspace, name)))).toEqual([
    host,
    ".",
    "1\n",
    "2\n",
    "3\n",
  ]);
});
