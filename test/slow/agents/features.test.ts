// Each suite in test/support/features tries one feature, and so shows that an agent's settings for it take effect.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, REPO } from "../../support/project.ts";
import { AGENTS, runAgent, SLOW } from "./installed.ts";

const FOLDER = join(REPO, "test", "support", "features");
const SUITES = readdirSync(FOLDER).map((name) => join(FOLDER, name));
const ARGS = ["--suite", SUITES.join(), "--concurrency", "2"];

/** The suites that an agent lacks the feature for, or fails by a fault of its own. */
const NOT_PASSED: Record<string, string[]> = {
  codex: ["deny-tool unverified", "read-only unverified"],
  copilot: ["allow-command failed", "images unverified", "mcp-image unverified"],
  gemini: ["blocking-hook failed", "compact unverified", "mcp-trouble errored"],
  opencode: ["blocking-hook unverified"],
  pi: ["allow-command unverified", "delegate unverified"],
};

const notPassed = ({ sessions }: { sessions: { suite: string; verdict: string }[] }) =>
  sessions
    .flatMap(({ suite, verdict }) => (verdict === "passed" ? [] : `${suite} ${verdict}`))
    .sort();

test("the reference agent has every feature, and replays its use", SLOW, async () => {
  const project = createProject();
  for (const mode of [["scripted", "--record"], ["replay"]]) {
    const { report } = await project.run([...ARGS, "--agent", "reference", "--mode", ...mode]);
    expect(report.sessions).toHaveLength(SUITES.length);
    expect(notPassed(report)).toEqual([]);
  }
});

test.each(AGENTS)("the features of $id take effect", SLOW, async (agent) => {
  const { report } = await runAgent(createProject(), agent, [...ARGS, "--mode", "scripted"]);
  expect(notPassed(report)).toEqual(NOT_PASSED[agent.id] ?? []);
});
