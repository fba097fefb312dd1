// Each small agent stands for the conduct of a real one that is easy to misjudge. The agents and their results are model-written.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createProject } from "../../support/project.ts";

vi.setConfig({ testTimeout: 15 * 60_000 });

const AGENT = ["--agent", "agent/agent.yaml"];

/** What an agent's file says beyond its command. */
const FILES = {
  "array-argument": { tools: { run_all: { kind: "run", command: "commands" } } },
  "asks-only-for-commands": {
    command: ["node", "{dir}/asks-only-for-commands.mjs"],
    protocol: "acp",
    userCan: ["permission"],
  },
  "end-turn-hides-empty": { endTurn: { tool: "finish" } },
  "failure-in-json": { reply: "model" },
  "summary-wording": { sideRequests: ["Write hand-over notes"] },
  "trusted-folder": { instructionFile: "AGENTS.md" },
};

function projectWith(name: string) {
  const command = ["node", `{dir}/${name}.mjs`, "{prompt}"];
  const project = createProject({ "agent/agent.yaml": { id: "standin", command, ...FILES[name] } });
  cpSync(join(import.meta.dirname, "small-agents"), join(project.dir, "agent"), {
    recursive: true,
  });
  return project;
}

const NOT_SAID = /^failed: .*did not say/;

test.each([
  ["title-first", { "cut-off-reply": NOT_SAID, "empty-reply": NOT_SAID }],
  ["title-first-concurrent", { stall: /^passed/ }],
  [
    "banner-counts-as-apology",
    { "empty-reply": NOT_SAID, "cut-off-reply": NOT_SAID, "only-empty-replies": NOT_SAID },
  ],
  ["end-turn-hides-empty", { "only-empty-replies": NOT_SAID }],
  [
    "never-compacts",
    {
      "small-window": /^unverified: Not applicable: the window never filled/,
      "compaction-in-turn": /^failed: .*outgrew the window, and the agent never shortened it/s,
    },
  ],
  [
    "json-array-result",
    {
      "command-output": /^passed/,
      "instruction-file": /^unverified: Not applicable: .*no instruction file/,
    },
  ],
  ["trusted-folder", { "instruction-file": /^failed: .*RULE-FIRST-4410/ }],
  ["array-argument", { "command-output": /^passed/ }],
  ["summary-wording", { "compaction-in-turn": /^passed/ }],
  [
    "asks-only-for-commands",
    {
      "deny-parallel": /^unverified: Not applicable: the agent asked no permission for write_file/,
      "deny-command": /^passed/,
    },
  ],
])("%s gets the right verdicts", async (name, verdicts) => {
  const { report } = await projectWith(name).run([
    ...AGENT,
    "--drill",
    Object.keys(verdicts).join(),
  ]);
  for (const [drill, expected] of Object.entries(verdicts)) {
    const { verdict, message, checks } = report.sessions.find(({ suite }) => suite === drill);
    const failures = checks.filter((check) => check.verdict === "failed");
    const evidence = [message, ...failures.map((check) => check.message)].join("\n");
    expect.soft(`${verdict}: ${evidence}`, drill).toMatch(expected);
  }
});

test("first-call-only has one finding, which quotes no other call's result", async () => {
  const audit = ["audit", ...AGENT, "--drill", "parallel-one-fails"];
  const { code, stdout } = await projectWith("first-call-only").cli(audit);
  expect(stdout.match(/^### .*/gm)).toEqual(["### 1. call-dropped"]);
  expect(stdout).toMatch(/neither 2 of them.*north\.txt.*west\.txt/s);
  const [finding] = stdout.split("```diff");
  expect(finding).not.toContain("EAST-4471");
  expect(code).toBe(1);
});

test("doctor says that the instruction file of trusted-folder never arrives", async () => {
  const { stdout } = await projectWith("trusted-folder").cli(["doctor", ...AGENT]);
  expect(stdout).toMatch(/^(?=.*AGENTS\.md)(?=.*\b(never|not)\b)/m);
});

test("failure-in-json is seen to recover from a failed command", async () => {
  const scenario = ["--scenario", "error-recovery", "--mode", "scripted"];
  const { session } = await projectWith("failure-in-json").run([...AGENT, ...scenario]);
  expect(session.verdict, session.message).toBe("passed");
});
