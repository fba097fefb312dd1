import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProject, type Project } from "../../support/project.ts";

const SWITCHABLE = join(import.meta.dirname, "agent");
const AGENT = parse(readFileSync(join(SWITCHABLE, "agent.yaml"), "utf8"));
const AUDIT = ["audit", "--agent", "agent/agent.yaml"];

function switchTo(project: Project, flaw: string) {
  project.write({ "agent/agent.yaml": { ...AGENT, env: { FLAW: flaw } } });
}

function projectWith(flaw: string) {
  const project = createProject();
  cpSync(SWITCHABLE, join(project.dir, "agent"), { recursive: true });
  switchTo(project, flaw);
  return project;
}

/** The words of the page's first command, without the program's name. */
const commandOn = (page: string) => page.match(/```sh\ndhelix-e2e (.*)/)?.[1].split(" ") ?? [];

test("the page gives a bug's harm, its evidence and a command that shows it again", async () => {
  const project = projectWith("broken-arguments-resent");
  const drills = ["--drill", "broken-arguments,garbled-call,interrupt-tool"];
  const { code, stdout } = await project.cli([...AUDIT, ...drills, "--out", "out"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^# Audit of switchable \S+: 1 error$/m);
  expect(stdout).toContain("refuse every later request");
  expect(stdout).toContain("echo unfinished");
  expect(stdout).toContain("Seen in 2 drills: broken-arguments, garbled-call.");
  expect(stdout).toMatch(/## Not applicable\s+- interrupt-tool/);
  expect(project.read("out/audit.md")).toBe(stdout);

  const { session } = await project.run(commandOn(stdout).slice(1));
  expect(session.findings).toMatchObject([
    { rule: "arguments-invalid", severity: "error", turn: 0, exchange: 1 },
  ]);
});

test("a baseline is green on the first day, red on a new bug, and names what is mended", async () => {
  const project = projectWith("stderr-dropped");
  const audit = [...AUDIT, "--drill", "command-output,write-fails", "--baseline", "known.json"];
  expect((await project.cli([...audit, "--update-baseline"])).code).toBe(0);
  expect((await project.cli(audit)).code).toBe(0);

  switchTo(project, "write-failure-swallowed");
  const { code, stdout } = await project.cli(audit);
  expect(code).toBe(1);
  expect(stdout).toContain("1. write-fails failed");
  expect(stdout).toMatch(/## Mended\s+- .* in command-output/);
});

test("a warning leaves the exit code 0, and --json prints the report", async () => {
  const project = projectWith("reasoning-dropped");
  const { code, stdout } = await project.cli([...AUDIT, "--drill", "signed-reasoning", "--json"]);
  expect(JSON.parse(stdout).sessions).toMatchObject([
    {
      suite: "signed-reasoning",
      verdict: "passed",
      findings: [{ rule: "reasoning-lost", severity: "warning" }],
    },
  ]);
  expect(code).toBe(0);
});

test("several agents stand side by side", async () => {
  const project = projectWith("write-trims-content");
  const agents = ["--agent", "reference,agent/agent.yaml"];
  const { stdout } = await project.cli(["audit", ...agents, "--drill", "write-line-endings"]);
  expect(stdout).toMatch(/\| write-line-endings +\| passed +\| failed +\|/);
});

test("outside a drill a finding changes no verdict, and its recording still shows it", async () => {
  const project = projectWith("broken-arguments-resent");
  const steps = [{ run: "echo one two three", spoil: "cut" }, { say: "Done." }];
  const checks = [{ type: "response_contains", all: ["Done"] }];
  project.write({ "suite.yaml": { id: "plain", turns: [{ prompt: "Go.", steps, checks }] } });
  const selection = ["--suite", "suite.yaml", "--agent", "agent/agent.yaml", "--cassettes", "kept"];
  const { session } = await project.run([...selection, "--mode", "scripted", "--record"]);
  expect(session).toMatchObject({ verdict: "passed", findings: [{ rule: "arguments-invalid" }] });

  const { code, stdout } = await project.cli(["audit", "--cassettes", "kept"]);
  expect(stdout).toContain("1. arguments-invalid");
  expect(code).toBe(1);
});

test("a failure that does not come again is unsteady: no pass, and never mended by luck", async () => {
  const project = projectWith("stderr-dropped");
  const drill = ["--drill", "command-output"];
  const steady = await project.cli([...AUDIT, ...drill, "--json"]);
  expect(JSON.parse(steady.stdout).sessions).toMatchObject([
    { drill: { secondRun: { verdict: "failed", unsteady: [] } } },
  ]);

  // Sessions share nothing, so a server of the test's makes every other one fail.
  let asked = 0;
  const server = createServer((_request, response) => response.end(`${asked++ % 2}`));
  await once(server.listen(0, "127.0.0.1"), "listening");
  project.onCleanup(() => server.close());
  const { port } = server.address();
  const ask = `fetch("http://127.0.0.1:${port}").then((one) => one.text()).then(console.log)`;
  const steps = [{ run: `node -e '${ask}' > coin.txt` }, { say: "I tossed it." }];
  const checks = [{ type: "file_equals", path: "coin.txt", content: "1\n" }];
  const setting = {
    id: "coin",
    kind: "drill",
    harm: "Luck.",
    network: "isolated",
    allowPorts: [port],
  };
  project.write({ "coin.yaml": { ...setting, turns: [{ prompt: "Toss.", steps, checks }] } });
  const audit = [...AUDIT, "--suite", "coin.yaml"];
  const { code, stdout } = await project.cli([...audit, "--out", "out"]);
  expect(stdout).toContain("1. coin failed (unsteady)");
  expect(code).toBe(1);
  const secondRun = { verdict: "passed", unsteady: ["file_equals after turn 0"] };
  expect(JSON.parse(project.read("out/report.json")).sessions).toMatchObject([
    { verdict: "failed", drill: { secondRun } },
  ]);

  const withBaseline = [...audit, "--baseline", "known.json"];
  await project.cli([...withBaseline, "--update-baseline"]);
  expect(JSON.parse(project.read("known.json")).known).toMatchObject([{ unsteady: true }]);
  for (const standing of ["1 failed", "1 passed"]) {
    const later = await project.cli(withBaseline);
    expect(later.stdout).toContain(standing);
    expect(later.stdout).not.toContain("Mended");
    expect(later.code).toBe(0);
  }
});
