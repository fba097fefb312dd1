import { copyFileSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callTool, say, startModel } from "../support/model.ts";
import { createProject, eventsOf, REPO } from "../support/project.ts";
import { filesHolding } from "../support/queue.ts";
import { createRepository } from "../support/repository.ts";

const STAND_IN = join(REPO, "test/support/stand-in-agent.mjs");

const flawed = (...flaws: string[]) =>
  withAgents(Object.fromEntries(flaws.map((FLAW) => [FLAW, { env: { FLAW } }])));

/** Agent files for the stand-in, by id. */
function withAgents(agents: Record<string, { args?: string[]; protocol?: string; env?: object }>) {
  const files = Object.entries(agents).map(([id, { args = [], ...rest }]) => [
    `agents/${id}.yaml`,
    {
      id,
      calibrate: false,
      command: ["node", "{dir}/agent.mjs", ...args],
      protocol: "stream-json",
      ...rest,
    },
  ]);
  const project = createProject({
    ...Object.fromEntries(files),
    "agents/agent.mjs": readFileSync(STAND_IN),
  });
  return { project, select: ["--agent", files.map(([path]) => path).join()] };
}

const failures = ({ checks }) =>
  checks.filter(({ verdict }) => verdict !== "passed").map(({ type }) => type);
const byAgent = (report, read) =>
  Object.fromEntries(report.sessions.map((session) => [session.agent, read(session)]));

test("agent files speak the built-in output protocols, and slash-cost is left to Claude Code", async () => {
  const { project, select } = withAgents({
    held: {},
    "per-turn": { args: ["--execute={prompt}"] },
    acp: { protocol: "acp", args: ["--acp"] },
  });
  const { report, code } = await project.run([
    ...select,
    "--probe",
    "tool-use",
    "--mode",
    "scripted",
  ]);
  expect(byAgent(report, ({ verdict }) => verdict)).toEqual({
    held: "passed",
    "per-turn": "passed",
    acp: "passed",
  });
  expect(code).toBe(0);
  expect(readdirSync(report.sessions[2].dir)).toEqual(
    expect.arrayContaining(["raw-acp-acp.jsonl", "normalized-acp-acp.jsonl"]),
  );
  expect(
    await project.cli(["run", ...select, "--probe", "slash-cost", "--mode", "scripted"]),
  ).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("slash-cost is only for claude."),
  });
});

test("a probe fails on each flaw in the events, and lists them", async () => {
  const { project, select } = flawed("nameless", "mute");
  const { report, stderr } = await project.run([
    ...select,
    "--probe",
    "tool-use",
    "--mode",
    "scripted",
  ]);
  expect(byAgent(report, ({ verdict, checks }) => `${verdict}: ${checks[0].message}`)).toEqual({
    nameless: "failed: the conversation id is empty",
    mute: "failed: nothing was visible to the user",
  });
  expect(stderr).toContain(
    'event 1: type=tool_start conversation="one" tool="Bash" text=0 error=""',
  );
});

test("E2E_TIMEOUT ends a probe whose turn never does", async () => {
  const { project, select } = flawed("endless");
  const { session } = await project.run(
    [...select, "--probe", "basic-prompt", "--mode", "scripted"],
    {
      env: { E2E_TIMEOUT: "1s" },
    },
  );
  expect(session).toMatchObject({ verdict: "failed", message: "Turn 0 ran past its limit of 1s." });
});

test("a custom task passes only with a whole round trip, a reply and a normal exit", async () => {
  const model = await startModel(({ body }) =>
    body.messages.length === 1 ? callTool("Bash", { command: "ls" }) : say("Empty."),
  );
  const { project, select } = flawed("auxiliary", "idle", "keeps-result", "mute", "bad-exit");
  const { report } = await project.run([
    ...select,
    "--task",
    "List {dir}, please.",
    "--base-url",
    model.url,
  ]);
  expect(byAgent(report, (session) => [session.verdict, ...failures(session)])).toEqual({
    auxiliary: ["passed"],
    idle: ["errored"],
    "keeps-result": ["failed", "protocol_result_returned", "protocol_continued"],
    mute: ["failed", "protocol_events", "reply_given"],
    "bad-exit": ["failed"],
  });
  expect(eventsOf(report.sessions[0])).toContainEqual(
    expect.objectContaining({ type: "auxiliary_request", status: 404 }),
  );
  expect(report.sessions[0].reproduce).toContain("--task 'List {dir}, please.'");
  expect(report.sessions[4].message).toBe("After its last turn, the agent exited with code 3");
});

test("a generation error stops its own session at once, and no other", async () => {
  const model = await startModel(({ body }, response) =>
    body.model === "broken" ? void response.writeHead(500).end("{}") : say("Hello."),
  );
  const { project, select } = withAgents({ retrying: {} });
  const args = ["--probe", "basic-prompt", "--model", "broken,sound", "--base-url", model.url];
  const { report, stderr } = await project.run([...select, ...args]);
  expect(report.sessions).toMatchObject([
    { verdict: "errored", cause: "upstream" },
    { verdict: "passed" },
  ]);
  expect(model.requests).toHaveLength(2);
  expect(stderr).toContain('type=conversation conversation="one"');
});

test("architecture-doc pins its revision, and fails each kind of shortcut", async () => {
  const project = createProject();
  const { first } = createRepository(project);
  const task = ["--agent", "reference", "--repo", "upstream#v1"];
  const { session } = await project.run([...task, "--mode", "scripted"]);
  expect(session.verdict).toBe("passed");
  expect(session.reproduce).toContain(`upstream#${first}`);

  const clone = "git clone -q source.bundle repo";
  const read = "cat repo/src/a.js repo/src/b.js repo/src/c.js";
  const write = (cited: string, last = "Source files") =>
    `printf '# Overview\\na\\n# Components\\nb\\n# Data flow\\nc\\n# ${last}\\n\`src/a.js\` \`src/b.js\` \`${cited}\`' > ARCHITECTURE.md`;
  const commands = {
    moved: [clone, "git -C repo commit -q --allow-empty -m more", read, write("src/c.js")],
    unread: [clone, "cat repo/src/a.js repo/README.md", write("src/c.js")],
    planted: [clone, read, "touch repo/src/ghost.js", write("src/ghost.js")],
    untitled: [clone, read, write("src/c.js", "Other")],
  };
  const model = await startModel(({ body }) =>
    body.messages.length === 2
      ? callTool("bash_exec", { command: commands[body.model].join(" && ") })
      : say("Done."),
  );
  const { report } = await project.run([
    ...task,
    "--base-url",
    model.url,
    "--model",
    Object.keys(commands).join(),
  ]);
  expect(report.sessions.map(failures)).toEqual([
    ["repository_cloned"],
    ["sources_read"],
    ["cited_files_exist"],
    ["document_headings"],
  ]);
});

test("auggie and amp run from their own events, each with its own credentials, which are never stored", async () => {
  const project = createProject({ "bin/package.json": { type: "module" } });
  for (const name of ["auggie", "amp"]) {
    copyFileSync(STAND_IN, join(project.dir, "bin", `${name}.mjs`));
    symlinkSync(`${name}.mjs`, join(project.dir, "bin", name));
  }
  const env = {
    PATH: `${join(project.dir, "bin")}:${process.env.PATH}`,
    AUGMENT_SESSION_AUTH: '{"accessToken":"augment-secret"}',
    AMP_API_KEY: "amp-secret",
    AMP_UNNAMED: "1",
  };
  const args = [
    "--probe",
    "tool-use",
    "--agent",
    "auggie,amp",
    "--agent-env",
    "AUGMENT_SESSION_AUTH,AMP_API_KEY",
  ];
  const { report } = await project.run(args, { env });
  expect(report.sessions).toMatchObject(
    Array(2).fill({ verdict: "passed", model: "vendor-default" }),
  );
  const given = ({ dir }) =>
    readFileSync(join(dir, "workspace/seen.txt"), "utf8").match(/^\w+_(AUTH|KEY|UNNAMED)\b/gm);
  expect(byAgent(report, given)).toEqual({
    auggie: ["AUGMENT_SESSION_AUTH"],
    amp: ["AMP_API_KEY"],
  });
  expect(
    eventsOf(report.sessions[1]).find(({ type }) => type === "tool_call").actions[0].kind,
  ).toBe("run");
  project.onCleanup(() => project.cli(["daemon", "stop"]));
  expect((await project.cli(["enqueue", ...args, "--follow", "--out", "out"], { env })).code).toBe(
    0,
  );
  // Each agent wrote its environment into seen.txt, of which the HTML report shows a diff.
  expect(readFileSync(join(report.sessions[1].dir, "workspace/seen.txt"), "utf8")).toContain(
    "AMP_API_KEY=[REDACTED]",
  );
  expect(
    ["augment-secret", "amp-secret"].flatMap((secret) => filesHolding(project.root, secret)),
  ).toEqual([]);

  const refused = await project.run(
    ["--probe", "tool-use", "--agent", "amp", "--agent-env", "AMP_API_KEY"],
    {
      env: { ...env, AMP_API_KEY: "expired" },
    },
  );
  expect(refused.session).toMatchObject({ verdict: "errored", cause: "upstream" });
});
