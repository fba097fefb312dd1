// A recording of one release of an agent, replayed with a later one.
import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";
import { startUpstream } from "../../support/upstream.ts";
import { AGENTS, outcomes, runAgent, SLOW } from "./installed.ts";
import { holds, say } from "./replies.ts";

const claude = AGENTS.find(({ id }) => id === "claude");

const PROMPTS = ["The code word is heron.", "Name a colour.", "What is the code word?"];
const SUMMARY = "The user gave the code word heron.";
const TOO_LONG = {
  type: "error",
  error: {
    type: "invalid_request_error",
    message: "prompt is too long: 200100 tokens > 200000 maximum",
  },
};

test.runIf(claude)("Claude Code's reworded request for a summary is drift", SLOW, async () => {
  const checks = [{ type: "response_contains", any: ["heron"] }];
  const turns = [{ prompt: PROMPTS[0] }, { prompt: PROMPTS[1] }, { prompt: PROMPTS[2], checks }];
  const project = createProject({ "suite.yaml": { id: "sample", turns } });
  const upstream = await startUpstream("messages", ({ items }, response) => {
    if (holds(items, SUMMARY)) return say("It is heron.");
    if (holds(items, "<summary>")) return say(`<summary>${SUMMARY}</summary>`);
    if (!holds(items, PROMPTS[2])) return say(holds(items, PROMPTS[1]) ? "Blue." : "Noted.");
    response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify(TOO_LONG));
    return undefined;
  });
  const suite = ["--suite", "suite.yaml", "--model", "claude-sonnet-4-5"];
  const live = [...suite, "--base-url", `${upstream.url}/messages`, "--record"];
  const earlier = { ...claude, executable: claude.earlierExecutable };
  expect(outcomes((await runAgent(project, earlier, live)).report)).toEqual(["sample"]);

  const { report, session } = await runAgent(project, claude, [...suite, "--mode", "replay"]);
  expect(outcomes(report)).toEqual(["sample"]);
  const inLastTurn = session.drift.filter(({ turn }) => turn === 2).map(({ field }) => field);
  expect(inLastTurn).toContain("the agent's own message");
});
