// A recording of one release of an agent, replayed with a later one.
import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";
import { startUpstream } from "../../support/upstream.ts";
import { AGENTS, outcomes, runAgent, SLOW } from "./installed.ts";
import { holds, say } from "./replies.ts";

const claude = AGENTS.find(({ id }) => id === "claude");

const PROMPTS = ["The code word is heron.", "Name a colour.", "What is the code word?"];
const SUMMARY = "The user gave the code word heron.";
const NEARLY_FULL = { inputTokens: 190_000, outputTokens: 10, cachedTokens: 0 };

test.runIf(claude)("Claude Code's reworded request for a summary is drift", SLOW, async () => {
  const checks = [{ type: "response_contains", any: ["heron"] }];
  const turns = [{ prompt: PROMPTS[0] }, { prompt: PROMPTS[1] }, { prompt: PROMPTS[2], checks }];
  const project = createProject({ "suite.yaml": { id: "sample", turns } });
  const upstream = await startUpstream("messages", ({ items }) => {
    if (holds(items, SUMMARY)) return say("It is heron.");
    if (holds(items, "<summary>")) return say(`<summary>${SUMMARY}</summary>`);
    return holds(items, PROMPTS[1]) ? { ...say("Blue."), usage: NEARLY_FULL } : say("Noted.");
  });
  const suite = ["--suite", "suite.yaml", "--model", "claude-sonnet-4-5"];
  const live = [...suite, "--base-url", `${upstream.url}/messages`, "--record"];
  const earlier = { ...claude, executable: claude.earlierExecutable };
  expect(outcomes((await runAgent(project, earlier, live)).report)).toEqual(["sample"]);

  const { report, session } = await runAgent(project, claude, [...suite, "--mode", "replay"]);
  expect(outcomes(report)).toEqual(["sample"]);
  console.log(JSON.stringify(session.drift).slice(0, 5000));
});
