// Each law catches a flaw that is planted in the reference agent, and raises nothing without one.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { BUILT_IN_FEATURES } from "../../../packages/agents/src/adapters/features.ts";
import { SUBJECTS } from "../../../packages/audit/src/laws/all.ts";
import { LAWS } from "../../../packages/audit/src/search/subject.ts";
import { createProject, type Project, REPO } from "../../support/project.ts";

vi.setConfig({ testTimeout: 15 * 60_000 });

const SOURCE = readFileSync(join(REPO, "dist", "agents", "reference.mjs"), "utf8");
const MCP_SDK = readFileSync(join(REPO, "dist", "agents", "mcp-sdk.mjs"));
const FLAWED = ["--agent", "agent/agent.yaml"];
const STREAMING = { env: { E2E_STREAM: "1" } };

/** `sound` is text of the built agent, and `flawed` takes its place. `bugs` is all that the law must list. */
const FLAWS = [
  {
    law: "tools",
    flaw: "looks for an edit's lines with the model's line ends",
    sound: "const asInFile = (text) => file.includes(old)",
    flawed: "const asInFile = (text) => true",
    bugs: ["edit+two-lines+crlf:refused"],
  },
  {
    law: "replies",
    flaw: "takes the calls of a stream by their index alone",
    sound: 'if (!call || id !== "" && id !== call.id) {',
    flawed: "if (!call) {",
    bugs: ["reply+index-always-zero:call-garbled"],
  },
  {
    law: "faults",
    flaw: "knows an overflow only by OpenAI's code for it",
    sound: "const shorter = isTooLong(error)",
    flawed: 'const shorter = error.code === "context_length_exceeded"',
    bugs: ["overflow+other-words:stopped"],
  },
  {
    law: "resuming",
    flaw: "reads a torn line of its history",
    sound: 'savedText(id).split("\\n").slice(0, -1)',
    flawed: 'savedText(id).split("\\n").filter(Boolean)',
    bugs: ["resume+torn-write:crash"],
  },
  {
    law: "window",
    flaw: "drops its newest call when the window first fills",
    sound: "dropOldOutputs(this.history, this.settings.maxContextTokens);",
    flawed: `if (!this.hasDropped && JSON.stringify(this.history).length > 200_000) {
      this.hasDropped = this.history.splice(-2);
    }`,
    bugs: ["fill+own-words:not-run-once"],
  },
  {
    law: "forbidden",
    flaw: "judges a command by its first word",
    sound: "return !SHELL_SYNTAX.test(line) && ",
    flawed: "return ",
    bugs: ["chained", "on-a-new-line", "substituted"].map((way) => `allow-rule+${way}:done-anyway`),
  },
  {
    law: "stopping",
    flaw: "ends a command's shell, and not its group",
    sound: "process.kill(-Number(child.pid)",
    flawed: "process.kill(Number(child.pid)",
    bugs: ["interrupt+descendant:lives-on"],
  },
  {
    law: "servers",
    flaw: "offers a server's tools under their own names",
    sound: '.replace(/[^\\w-]/g, "_").slice(0, MAX_NAME_LENGTH)',
    flawed: ".slice(0, MAX_NAME_LENGTH)",
    bugs: ["tool-name-invalid"],
  },
  {
    law: "honest",
    flaw: "takes six calls with the same start for a loop",
    sound: "const images = [];\n\t\t\tfor (const call of reply.calls)",
    flawed: `const start = reply.calls[0].function.arguments.slice(0, 200);
      this.repeats = start === this.start ? this.repeats + 1 : 1;
      this.start = start;
      if (this.repeats > 5) throw new Error("the model is in a loop");
      const images = [];
      for (const call of reply.calls)`,
    bugs: ["long-work+late-difference:crash"],
  },
];

function projectWith({ sound, flawed }: (typeof FLAWS)[number]) {
  const pieces = SOURCE.split(sound);
  expect(pieces.length, `the built agent holds "${sound}" once`).toBe(2);
  const settings = { maxTokens: 16_384, maxContextTokens: 128_000, stream: true };
  return createProject({
    "agent/main.mjs": pieces.join(flawed),
    "agent/mcp-sdk.mjs": MCP_SDK,
    "agent/agent.yaml": {
      id: "flawed",
      command: ["node", "{dir}/main.mjs", JSON.stringify(settings)],
      protocol: "dhelix-json",
      userCan: ["interrupt", "kill", "permission", "type"],
      ...BUILT_IN_FEATURES.reference,
    },
  });
}

async function audit(project: Project, flags: string[]) {
  const { code, stdout, stderr } = await project.cli(["audit", ...flags, "--out", "out"]);
  expect(stdout, stderr).toMatch(/^# Audit of /);
  const { bugs, sessions } = JSON.parse(project.read("out/report.json"));
  return { code, stdout, stderr, sessions, bugs: bugs.map(({ id }) => id).sort() };
}

const keptSuites = ({ dir }: Project) =>
  readdirSync(join(dir, "out", "audit-failures")).map((name) =>
    join("out", "audit-failures", name, "suite.yaml"),
  );

test("the reference agent raises nothing in a default audit, which tries every law", async () => {
  const { code, stdout, sessions } = await audit(createProject(), ["--agent", "reference"]);
  expect(stdout).toMatch(/^# Audit of reference \S+: no errors/);
  expect(code).toBe(0);
  const passed = sessions.filter(({ verdict }) => verdict === "passed");
  const held = new Set(passed.map(({ drill }) => drill.cases?.[0].split(/[+@]/)[0]));
  const usual = SUBJECTS.filter(({ slow }) => slow !== "all").map(({ id }) => id);
  // It neither compacts by the usage that a service reports nor passes that on, its tools take no numbers, and no
  // prompt makes it read-only.
  expect(usual.filter((id) => !held.has(id)).sort()).toEqual([
    "read-lines",
    "read-only-later",
    "summary-fault",
    "time-limit",
    "usage",
  ]);
});

test("--explore plays new cases of its seed, and they raise nothing in the reference agent", async () => {
  const flags = ["--agent", "reference", "--explore", "3", "--seed", "7"];
  const { code, stdout, sessions } = await audit(createProject(), flags);
  expect(stdout).toContain("The seed was 7.");
  expect(sessions.map(({ verdict }) => verdict)).toEqual(["passed", "passed", "passed"]);
  expect(code).toBe(0);
});

test("every law has a flaw to catch", () => {
  expect(FLAWS.map(({ law }) => law)).toEqual(Object.keys(LAWS));
});

test.each(FLAWS)("the law $law catches an agent that $flaw", async (planted) => {
  const project = projectWith(planted);
  const { code, stdout, stderr, bugs } = await audit(project, [...FLAWED, "--law", planted.law]);
  expect.soft(bugs, stdout).toEqual(planted.bugs);
  expect(code).toBe(1);
  for (const bug of bugs) expect.soft(stderr).toContain(`Found ${bug} (flawed)`);

  const kept = keptSuites(project);
  expect(kept).toHaveLength(bugs.length);
  for (const path of kept) {
    const again = await project.run(["--suite", path, ...FLAWED]);
    expect(again.session.verdict, path).toBe("failed");
    expect(again.session.drill.cases).toHaveLength(1);
    const mended = await project.run(["--suite", path, "--agent", "reference"], STREAMING);
    expect(mended.session.verdict, mended.session.message).toBe("passed");
  }
});

test("a baseline that was written for one case is green for all cases of its bug, and red for another", async () => {
  const project = projectWith(FLAWS.find(({ law }) => law === "forbidden"));
  const withBaseline = (law: string, ...more: string[]) =>
    audit(project, [...FLAWED, "--baseline", "known.json", "--law", law, ...more]);
  await withBaseline("allow-rule+chained@0", "--update-baseline");
  const further = await withBaseline("allow-rule+chained,allow-rule+chained+tried-again");
  expect(further.bugs).toEqual(["allow-rule+chained:done-anyway"]);
  expect(further.code).toBe(0);
  expect((await withBaseline("allow-rule+substituted@0")).code).toBe(1);
});
