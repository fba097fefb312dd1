import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { processesMentioning, uniqueSleep } from "../../support/processes.ts";
import { createProject, type Project } from "../../support/project.ts";
import { ONCE_SUITE, tinyAgent } from "../../support/tiny-agent.ts";

const PATIENCE = { timeout: 60_000, interval: 20 };
const REFERENCE = ["--agent", "reference"];
const SCRIPTED = ["--mode", "scripted"];

const suite = (id: string, check: string, run = "true") => ({
  [`${id}.yaml`]: {
    id,
    turns: [
      {
        prompt: "Go.",
        steps: [{ run }, { say: "Done." }],
        checks: [{ type: "command", run: check }],
      },
    ],
  },
});

type Output = ReturnType<Project["start"]>["output"];

const count = (text: string, part: string) => text.split(part).length - 1;
const untilSaid = (output: Output, part: string, times = 1) =>
  vi.waitFor(
    () => expect(count(output.stderr, part), output.stderr).toBeGreaterThanOrEqual(times),
    PATIENCE,
  );

/** An agent that needs no calibration. `code` runs before its loop. */
function plainAgent(code = "") {
  const files = tinyAgent("agent");
  Object.assign(files["agent/agent.yaml"], { calibrate: false });
  files["agent/main.mjs"] = `${code}\n${files["agent/main.mjs"]}`;
  return { ...files, "once.yaml": ONCE_SUITE };
}
const ONCE = ["--suite", "once.yaml", "--agent", "agent/agent.yaml", ...SCRIPTED];

test("--failed narrows to what still fails, and a partial or interrupted run forgets nothing", async () => {
  const project = createProject({
    ...suite("a", "false"),
    ...suite("b", "false"),
    ...suite("c", "true"),
  });
  const failed = async () => {
    const { report } = await project.run(["--failed", ...REFERENCE]);
    return report.sessions.map((one) => `${one.suite} ${one.verdict}`);
  };
  const first = await project.cli(["run", "--failed", ...REFERENCE]);
  expect(first).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no earlier run of reference"),
  });

  await project.run([
    "--suite",
    "a.yaml,b.yaml,c.yaml",
    ...REFERENCE,
    ...SCRIPTED,
    "--max-exchanges",
    "7",
  ]);
  await project.run(["--suite", "c.yaml", ...REFERENCE, ...SCRIPTED]);
  const sleep = uniqueSleep();
  project.write(suite("a", "true", sleep));
  const interrupted = project.start(["run", "--failed", ...REFERENCE]);
  await vi.waitFor(() => expect(processesMentioning(sleep)).not.toEqual([]), PATIENCE);
  interrupted.child.kill("SIGINT");
  expect((await interrupted.done).code).toBe(130);

  project.write(suite("a", "true"));
  expect((await failed()).sort()).toEqual(["a passed", "b failed"]);
  project.write(suite("b", "true"));
  const { report } = await project.run(["--failed", ...REFERENCE]);
  expect(report.sessions).toMatchObject([{ suite: "b", verdict: "passed" }]);
  expect(report.sessions[0].reproduce).toContain("--max-exchanges 7");
  const last = await project.cli(["run", "--failed", ...REFERENCE]);
  expect(last).toMatchObject({ code: 0, stderr: expect.stringContaining("Nothing failed") });
});

/** The small agent dies when a command fails. */
const THROWS = /execSync\(JSON.*\);/;
const REPORTS =
  '{ try { return execSync("exec 2>&1; " + JSON.parse(call.function.arguments).command, { encoding: "utf8" }); } catch (error) { return "Error: exit code " + error.status + "\\n" + error.stdout; } };';

test("audit --failed tries the smallest case of each bug, and updates no baseline", async () => {
  const files = tinyAgent("agent");
  const project = createProject(files);
  const audit = async (...flags: string[]) => {
    const result = await project.cli(["audit", "--json", "--agent", "agent/agent.yaml", ...flags]);
    return { ...result, report: JSON.parse(result.stdout || "{}") };
  };
  const found = await audit("--law", "command", "--quick");
  const bugs = found.report.bugs.map(({ id }) => id);
  expect(bugs).not.toEqual([]);

  const again = await audit("--failed");
  expect(again.code).toBe(1);
  expect(again.report.bugs.map(({ id }) => id)).toEqual(bugs);
  expect(again.report.sessions.map(({ drill }) => drill.cases.length)).not.toContain(2);
  const update = await audit("--failed", "--baseline", "known.json", "--update-baseline");
  expect(update.code).toBe(2);
  expect(existsSync(join(project.dir, "known.json"))).toBe(false);

  project.write({ "agent/main.mjs": files["agent/main.mjs"].toString().replace(THROWS, REPORTS) });
  const mended = await audit("--failed");
  expect(mended.stderr).toContain("No longer fails");
  const left = mended.report.bugs.map(({ id }) => id);
  expect(left).not.toEqual(bugs);
  expect(((await audit("--failed")).report.bugs ?? []).map(({ id }) => id)).toEqual(left);
});

test("--env and --agent-arg reach the agent, and only what is no secret is stored", async () => {
  const [password, key] = ["correct-horse-battery", `sk-${"a1".repeat(16)}`];
  const tell = `import { writeFileSync } from "node:fs";
    const { LEVEL, DB_PASSWORD, FROM_FILE } = process.env;
    console.error(DB_PASSWORD, process.argv);
    writeFileSync("seen", [LEVEL, FROM_FILE, DB_PASSWORD.length, ...process.argv.slice(3).map((word) => word.length)].join(" "));
    writeFileSync("leak", DB_PASSWORD);`;
  const project = createProject({
    ...plainAgent(tell),
    "dhelix-e2e.yaml": {
      agents: ["agent/agent.yaml"],
      env: { FROM_FILE: 1, LEVEL: "low" },
      build: "touch built",
    },
  });
  const { session, code } = await project.run([
    ...ONCE,
    ...["--env", "LEVEL=a=b", "--env", `DB_PASSWORD=${password}`],
    ...["--agent-arg", "--fast", "--agent-arg", `--key=${key}`],
  ]);
  expect(code).toBe(0);
  expect(existsSync(join(project.dir, "agent", "built"))).toBe(true);
  expect(readFileSync(join(session.dir, "workspace", "seen"), "utf8")).toBe("a=b 1 21 6 41");
  expect(session.reproduce).toContain(
    "--env FROM_FILE=1 --env LEVEL=a=b --env DB_PASSWORD --agent-arg --fast --agent-arg --key=SECRET",
  );
  const stored = readdirSync(project.state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
  expect(stored.filter((text) => text.includes(password) || text.includes(key))).toEqual([]);

  const past = await project.run([...ONCE, "--env", "OPENAI_BASE_URL=http://127.0.0.1:1"]);
  expect(past.session).toMatchObject({
    verdict: "errored",
    message: expect.stringContaining("gateway"),
  });
});

test("--debug outlasts its time limit, shows stderr, keeps HOME and opens the inspector's port", async () => {
  const waits = `import { existsSync } from "node:fs";
    while (!existsSync(process.env.HOME + "/go")) await new Promise((resolve) => setTimeout(resolve, 20));`;
  const project = createProject(plainAgent(waits));
  const flags = ["--debug", "--turn-timeout", "1ms", "--env", "NODE_OPTIONS=--inspect"];
  const { output, done } = project.start(["run", ...ONCE, ...flags, "--sandbox", "required"]);
  await untilSaid(output, "port 9229 is open at");
  await untilSaid(output, "Debugger listening");
  const address = /is open at (\S+)/.exec(output.stderr)?.[1];
  const [target] = await (await fetch(`http://${address}/json/list`)).json();
  expect(target.url).toContain("main.mjs");
  const home = /HOME is kept in (.+)/.exec(output.stderr)?.[1] ?? "";
  execFileSync("touch", [join(home, "go")]);
  expect((await done).code).toBe(0);
  expect(readdirSync(home)).toContain("go");

  const several = await project.cli(["run", ...ONCE, "--debug", "--repeat", "2"]);
  expect(several).toMatchObject({ code: 2, stderr: expect.stringContaining("2 are selected") });
});

test("--watch builds and runs for each edit, past a failed build and a run under way, and leaves nothing", async () => {
  const sleep = uniqueSleep();
  const { "agent/settings.json": settings, ...files } = plainAgent();
  const project = createProject({
    ...files,
    ...suite("a", "true"),
    "source.json": { runsTwice: true },
    ".gitignore": "ignored\n",
    // Git ignores none of what it writes.
    "build.sh": "echo >> builds; grep -q . source.json && cp source.json agent/settings.json",
  });
  execFileSync("git", ["init", "--quiet"], { cwd: project.dir, env: project.env });
  const flags = [
    "--suite",
    "a.yaml",
    ...ONCE,
    "--concurrency",
    "1",
    "--build",
    "sh build.sh",
    "--json",
  ];
  const { child, output, done } = project.start(["run", "--watch", ...flags]);
  let rounds = 0;
  async function afterEdit(edit: Record<string, unknown>) {
    const from = output.stdout.length;
    project.write(edit);
    await untilSaid(output, "Watching", ++rounds);
    const { sessions = [] } = JSON.parse(output.stdout.slice(from) || "{}");
    return sessions.map((one) => `${one.suite} ${one.verdict}`);
  }

  expect(await afterEdit({})).toEqual(["a passed", "once failed"]);
  expect(await afterEdit({ ignored: "x", "source.json": "" })).toEqual([]);
  expect(output.stderr).toContain("The build failed");
  expect(await afterEdit({ "source.json": settings })).toEqual(["once passed", "a passed"]);
  expect(project.read("builds")).toHaveLength(3);
  expect(output.stderr).not.toContain("ignored");

  const sleeps = () => processesMentioning(sleep).length > 0;
  project.write(suite("a", "true", sleep));
  await vi.waitFor(() => expect(sleeps()).toBe(true), PATIENCE);
  expect(await afterEdit(suite("a", "false"))).toEqual(["a failed", "once passed"]);
  expect(sleeps()).toBe(false);
  expect(project.read("builds")).toHaveLength(3);

  project.write({ "build.sh": sleep });
  await vi.waitFor(() => expect(sleeps()).toBe(true), PATIENCE);
  child.kill("SIGINT");
  expect((await done).code).toBe(130);
  expect(sleeps()).toBe(false);
});

test("--watch voids a run whose borrowed calibration no longer fits the agent", async () => {
  const files = tinyAgent("agent");
  const source = files["agent/main.mjs"] as string;
  const project = createProject({
    ...files,
    "agent/agent.yaml": { ...files["agent/agent.yaml"], tools: undefined },
    "once.yaml": ONCE_SUITE,
  });
  const { output } = project.start(["run", "--watch", ...ONCE]);
  await untilSaid(output, "Watching");
  project.write({ "agent/main.mjs": `${source}\n// The same agent.` });
  await untilSaid(output, "Watching", 2);
  expect(output.stderr).toContain("Checking that the last calibration");
  expect(output.stderr).not.toContain("void");

  project.write({ "agent/main.mjs": source.replace('name: "sh"', 'name: "perform"') });
  await untilSaid(output, "Watching", 3);
  expect(count(output.stderr, "that run is void")).toBe(1);
  const { runs } = JSON.parse((await project.cli(["status", "--json"])).stdout);
  expect(runs.map(({ verdict }) => verdict)).toEqual(["passed", "passed", "passed"]);
});
