import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createProject, REPO, SCRIPTED, scriptedSuite } from "../support/project.ts";
import { createQueueProject } from "../support/queue.ts";

const HOUSE_RULES = readFileSync(join(REPO, "docs/examples/house-rules.ts"), "utf8");
const SHORT = { type: "file_is_short", path: "a.txt", maxLines: 2 };
const WRITE = [{ write: { path: "a.txt", content: "one\ntwo\n" } }, { say: "Done." }];

const suiteWith = (checks: object[], more = {}, prompt = "Write a.txt.") =>
  scriptedSuite([{ prompt, steps: WRITE, checks }], more);

const plugin = (body: string) =>
  `import { defineCheck, passed } from "dhelix-e2e/plugin";\nexport default { ${body} };`;
const checkThat = (run: string, type = "mine") =>
  `checks: [defineCheck({ type: "${type}", fields: {}, run: ${run} })]`;

test("a suite's plug-in adds a check, rules and a format, and outlives its file", async () => {
  const project = createProject({
    "house.ts": HOUSE_RULES,
    ...suiteWith(
      [SHORT, { ...SHORT, maxLines: 1 }, { type: "no_findings", rules: ["internal-host-sent"] }],
      { plugins: ["./house.ts"] },
      "Write a.txt for db.corp.example.",
    ),
  });
  const { session, code } = await project.run([...SCRIPTED, "--out", "out"]);
  expect(code).toBe(1);
  expect(session.turns[0].checks).toMatchObject([
    { verdict: "passed", message: "a.txt has 2 lines" },
    { verdict: "failed" },
    { verdict: "failed", message: expect.stringContaining("internal-host-sent in turn 0") },
  ]);
  expect(project.read("out/verdicts.csv")).toBe("sample,failed\n");

  rmSync(join(project.dir, "house.ts"));
  expect((await project.cli(["report", "last"])).stdout).toContain("internal-host-sent");
  expect((await project.cli(["report", "last", "--format", "csv"])).stdout).toBe("sample,failed\n");
  project.write(
    suiteWith([SHORT], { plugins: ["./house.ts"] }, "Write a.txt for db.corp.example."),
  );
  expect((await project.cli(["regrade", "last"])).stderr).toContain("was failed, now passed");

  await project.cli(["freeze", "last", "--out", "frozen"]);
  const again = await project.run(["--suite", "frozen", ...SCRIPTED.slice(2)]);
  expect(again.session.turns[0].checks).toMatchObject([{ verdict: "passed" }]);
});

test("regrade takes today's code with its imports, and refuses a rule that never saw the session", async () => {
  const source = (more = "") =>
    `import { said } from "./said.js";\n${plugin(`${checkThat("() => passed(said)")}, ${more}`)}`;
  const project = createProject({
    "mine.mjs": source(),
    "said.ts": 'export const said: string = "first";',
    ...suiteWith([{ type: "mine" }]),
  });
  const { session } = await project.run([...SCRIPTED, "--plugin", "mine.mjs"]);
  expect(session.reproduce).toContain("--plugin mine.mjs");
  project.write({ "said.ts": 'export const said = "second";' });
  const regraded = JSON.parse((await project.cli(["regrade", "last", "--json"])).stdout);
  expect(regraded.sessions[0].turns[0].checks).toMatchObject([{ message: "second" }]);

  project.write({ "mine.mjs": source('requestRules: [{ id: "late", check: () => [] }]') });
  const refused = await project.cli(["regrade", "last"]);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"late" was not applied'),
  });
});

test("the project file's rules fail an audit, until a baseline knows them", async () => {
  const rule = `*check({ entry, shared }) { yield { severity: "error", message: "It grew by " + (entry.request.items.length - shared) }; }`;
  const project = createProject({
    "dhelix-e2e.yaml": { agents: ["reference"], plugins: ["rules.cjs"] },
    "rules.cjs": `module.exports = { conversationRules: [{ id: "grew", ${rule} }] };`,
  });
  const audit = ["audit", "--drill", "unknown-tool", "--baseline", "known.json"];
  project.write({ "known.json": { formatVersion: 2, known: [] } });
  expect(await project.cli([...audit, "--out", "out"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("It grew by 2"),
  });
  expect(project.read("out/junit.xml")).toContain("<failure");
  await project.cli([...audit, "--update-baseline"]);
  expect(JSON.parse(project.read("known.json")).known).toMatchObject([{ problem: "grew" }]);
  expect((await project.cli([...audit, "--out", "out"])).code).toBe(0);
  expect(project.read("out/junit.xml")).toMatch(/<testsuites [^>]*failures="0" errors="0"/);
  expect(project.read("out/report.html")).toMatch(/no new errors.*"known":\[\{"id":"grew"/);
  const recorded = await project.cli([
    "audit",
    "--cassettes",
    join(REPO, "recordings/tool-coherence"),
  ]);
  expect(recorded).toMatchObject({ code: 1, stdout: expect.stringContaining("It grew by") });
});

const FINE = checkThat('() => passed("fine")');

test.each([
  ["a check that throws", checkThat('() => { throw new Error("boom"); }'), /check mine .* boom/],
  ["a check with no verdict", checkThat("() => ({ passed: true })"), /check mine .*verdict/],
  [
    "a rule that throws",
    `${FINE}, requestRules: [{ id: "r", check() { throw "boom"; } }]`,
    /rule r .* boom/,
  ],
  [
    "a finding with no severity",
    `${FINE}, conversationRules: [{ id: "r", check: () => [{ message: "m" }] }]`,
    /rule r .*severity/,
  ],
])("%s is the harness's error", async (_what, body, message) => {
  const project = createProject({ "mine.js": plugin(body), ...suiteWith([{ type: "mine" }]) });
  const { session, code } = await project.run([...SCRIPTED, "--plugin", "mine.js"]);
  expect(session).toMatchObject({ verdict: "errored", cause: "harness" });
  expect(session.message).toMatch(message);
  expect(code).toBe(1);
});

test("bad plug-ins and their misuse are refused before anything runs", async () => {
  const format = (id: string, file: string) =>
    `formats: [{ id: "${id}", fileName: "${file}", render: () => "" }]`;
  const cases: [source: string, checks: object[], said: string][] = [
    [plugin(checkThat("() => {}", "build")), [], 'a check named "build", and that name is taken'],
    [
      plugin('requestRules: [{ id: "history-lost", check: () => [] }]'),
      [],
      'a rule named "history-lost"',
    ],
    [plugin(format("junit", "x.xml")), [], 'a format named "junit"'],
    [plugin(format("mine", "Report.json")), [], 'a file named "report.json"'],
    [plugin(format("mine", "../x")), [], "fileName must be letters"],
    [plugin("rules: []"), [], 'has no field "rules"'],
    ['throw new Error("early");', [], "threw as it was loaded: early"],
    ["export default {", [], "cannot be read"],
    [HOUSE_RULES, [{ ...SHORT, maxLines: "few" }], "maxLines must be"],
    [HOUSE_RULES, [{ type: "no_findings", rules: ["model-swiched"] }], "model-switched"],
  ];
  const project = createProject();
  for (const [source, checks, said] of cases) {
    project.write({ "mine.ts": source, ...suiteWith(checks) });
    const result = await project.cli(["run", ...SCRIPTED, "--plugin", "mine.ts"]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(said) });
  }
  expect(existsSync(join(project.state, "runs"))).toBe(false);
});

test("an agent that can read the project sees no plug-in, and one that nobody asked for never runs", async () => {
  const ran = `import { writeFileSync } from "node:fs"; writeFileSync(new URL("ran", import.meta.url), ""); export default {}; // MARK-other`;
  const project = createProject({
    "mine.ts": `import "./helper.ts";\n${plugin(FINE)} // MARK-mine`,
    "helper.ts": "// MARK-helper",
    "open.txt": "MARK-open",
    "other/other.js": ran,
    "other/suite.yaml": { id: "other", plugins: ["other.js"], turns: [{ prompt: "Go." }] },
    ...scriptedSuite([{ steps: [{ say: "Done." }], checks: [{ type: "mine" }] }]),
  });
  project.write({
    "agent.sh": `cd "$(dirname "$0")"; cat *.ts *.txt other/*.js; true`,
    "agent.yaml": {
      id: "reader",
      calibrate: false,
      command: ["sh", "{dir}/agent.sh", "{prompt}"],
      readable: ["."],
    },
  });
  const args = ["--suite", "suite.yaml", "--agent", "agent.yaml", "--mode", "scripted"];
  const { session } = await project.run([...args, "--plugin", "mine.ts"]);
  const seen = readFileSync(join(session.dir, "events.jsonl"), "utf8").match(/MARK-\w+/g);
  expect([...new Set(seen)]).toEqual(["MARK-open"]);
  expect(existsSync(join(project.dir, "other/ran"))).toBe(false);
});

test("a queued run and a resumed one need no file of their plan's plug-in", async () => {
  const vanishes =
    'import { rmSync } from "node:fs";\nrmSync(new URL(import.meta.url), { force: true });';
  const project = createQueueProject({
    "plans/plan.yaml": { plugins: ["house.ts"], out: "../out" },
    ...suiteWith([SHORT]),
  });
  const flags = [...SCRIPTED, "--plan", "plans/plan.yaml"];
  const place = () => project.write({ "plans/house.ts": `${vanishes}\n${HOUSE_RULES}` });
  place();
  await project.ok(["enqueue", ...flags]);
  expect(existsSync(join(project.dir, "plans/house.ts"))).toBe(false);
  await project.ok(["tail", "last"]);
  expect(project.read("out/verdicts.csv")).toBe("sample,passed\n");

  place();
  await project.ok(["run", ...flags]);
  await project.ok(["resume", "last", "--repeat", "2"]);
  expect(project.read("out/verdicts.csv")).toBe("sample,passed\n".repeat(2));
});

test("the library and validate take plug-ins, and the example type-checks against the package", async () => {
  const options = {
    suites: ["suite.yaml"],
    agents: ["reference"],
    mode: "scripted",
    plugins: ["house.ts"],
  };
  const project = createProject({
    "house.ts": HOUSE_RULES,
    "wrong.ts": HOUSE_RULES.replace("lines <= maxLines", "maxLines.length"),
    "package.json": { type: "module" },
    "built/a.txt": "one\ntwo\nthree\n",
    "main.mjs": `import { run } from "${pathToFileURL(join(REPO, "dist/index.js"))}";
      console.log((await run(${JSON.stringify(options)})).sessions[0].verdict);`,
    ...suiteWith([], { checks: [SHORT] }),
  });
  const here = { cwd: project.dir, env: project.env, encoding: "utf8" } as const;
  expect(spawnSync(process.execPath, ["main.mjs"], here).stdout).toBe("passed\n");
  const validated = await project.cli([
    "validate",
    "built",
    "--suite",
    "suite.yaml",
    "--plugin",
    "house.ts",
  ]);
  expect(validated).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("a.txt has 3 lines"),
  });

  mkdirSync(join(project.dir, "node_modules"));
  symlinkSync(REPO, join(project.dir, "node_modules/dhelix-e2e"));
  const flags = [
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "house.ts",
    "wrong.ts",
  ];
  const { stdout } = spawnSync(join(REPO, "node_modules/.bin/tsc"), flags, here);
  expect(stdout).toMatch(/^wrong\.ts.*'length' does not exist on type 'number'\.\n$/);
});
