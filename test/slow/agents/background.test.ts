// Work that outlasts its tool call, on real agents: live against a loopback model, and then in replay.
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import type { ModelReply, ModelRequest } from "../../../packages/fixtures/src/conversation.ts";
import { createProject, eventsOf } from "../../support/project.ts";
import { startUpstream } from "../../support/upstream.ts";
import { AGENTS, type InstalledAgent, runAgent, SLOW } from "./installed.ts";
import { call, holds, resultsIn, say } from "./replies.ts";

const [claude] = AGENTS.filter(({ id }) => id === "claude");
const [codex] = AGENTS.filter(({ id }) => id === "codex");

const testExiting = (code: number) => ({
  "start/test.js": `setTimeout(() => { console.log("the test is over"); process.exit(${code}); }, 3000);\n`,
});
const SUCCEEDED = { type: "last_run_succeeded", command: "node test" };

/** Records a session and replays it. Both must end alike. */
async function recordAndReplay(
  agent: InstalledAgent,
  files: object,
  respond: (request: ModelRequest) => ModelReply | Promise<ModelReply>,
) {
  const project = createProject({ ...files });
  const wire = agent.id === "claude" ? "messages" : "responses";
  const model = agent.id === "claude" ? "claude-sonnet-4-5" : "gpt-5.5";
  const upstream = await startUpstream(wire, respond);
  const suite = ["--suite", "suite.yaml", "--model", model];
  const url = `${upstream.url}/${wire}`;
  const live = await runAgent(project, agent, [...suite, "--base-url", url, "--record"]);
  const replay = await runAgent(project, agent, [...suite, "--mode", "replay"]);
  expect(replay.session.verdict, replay.session.message).toBe(live.session.verdict);
  expect(replay.session.drift).toEqual([]);
  expect(replay.report.digest).toBe(live.report.digest);
  return [live.session, replay.session];
}

const suiteOf = (prompts: string[], checks: object[]) => ({
  "suite.yaml": {
    id: "sample",
    fixture: "./start",
    turns: prompts.map((prompt) => ({ prompt })),
    checks,
  },
});

describe.skipIf(!codex)("Codex", SLOW, () => {
  test.each([
    { code: 1, thinksMs: 0, verdict: "failed" },
    { code: 0, thinksMs: 1200, verdict: "passed" },
  ])("polls a test that exits with $code", async ({ code, thinksMs, verdict }) => {
    const files = { ...testExiting(code), ...suiteOf(["Run the test."], [SUCCEEDED]) };
    const sessions = await recordAndReplay(codex, files, async ({ items }) => {
      const last = resultsIn(items).at(-1);
      if (!last) return call("exec_command", { cmd: "node test.js", yield_time_ms: 500 });
      const [, id] = /session ID (\d+)/.exec(last) ?? [];
      await delay(thinksMs);
      return id ? call("write_stdin", { session_id: +id, yield_time_ms: 500 }) : say("It ran.");
    });
    expect(sessions.map((session) => session.verdict)).toEqual([verdict, verdict]);
  });
});

describe.skipIf(!claude)("Claude Code", SLOW, () => {
  const IN_BACKGROUND = { command: "node test.js", run_in_background: true };

  test.each([
    { code: 1, verdict: "failed" },
    { code: 0, verdict: "passed" },
  ])("leaves a test that exits with $code", async ({ code, verdict }) => {
    const files = { ...testExiting(code), ...suiteOf(["Run the test.", "Say hi."], [SUCCEEDED]) };
    const sessions = await recordAndReplay(claude, files, ({ items }) =>
      resultsIn(items).length === 0 ? call("Bash", IN_BACKGROUND) : say(`Reply ${items.length}.`),
    );
    expect(sessions.map((session) => session.verdict)).toEqual([verdict, verdict]);
  });

  test("reads the output of a test that ended while the model thought", async () => {
    const files = { ...testExiting(0), ...suiteOf(["Run the test."], [SUCCEEDED]) };
    const sessions = await recordAndReplay(claude, files, async ({ items }) => {
      const [started, read] = resultsIn(items);
      if (!started) return call("Bash", IN_BACKGROUND);
      if (read) return say("It is read.");
      await delay(5000);
      return call("Read", { file_path: /\/\S+\.output/.exec(started)?.[0] });
    });
    expect(sessions.map((session) => session.verdict)).toEqual(["passed", "passed"]);
  });

  test.each([
    { ends: "after the last turn", subagentMs: 3000, secondTurnMs: 0 },
    { ends: "during the next turn", subagentMs: 1000, secondTurnMs: 5000 },
    { ends: "at once", subagentMs: 0, secondTurnMs: 0 },
  ])("has a sub-agent that ends $ends", async ({ subagentMs, secondTurnMs }) => {
    const TASK = "Write made.txt, then report.";
    const checks = [{ type: "file_exists", path: "made.txt" }];
    const files = { ...testExiting(0), ...suiteOf(["Delegate it.", "Name a colour."], checks) };
    const sessions = await recordAndReplay(claude, files, async ({ items }) => {
      const results = resultsIn(items);
      if (holds(items, TASK) && !holds(items, "Delegate it.")) {
        await delay(subagentMs);
        if (results.length > 0) return say("I made the file.");
        return call("Write", { file_path: "/workspace/made.txt", content: "made\n" });
      }
      if (results.length === 0) return call("Agent", { description: "Make it", prompt: TASK });
      const question = items.findLast(({ kind }) => kind === "user" || kind === "assistant");
      if (!holds([question], "Name a colour.")) return say("Noted.");
      await delay(secondTurnMs);
      return say("Blue.");
    });
    for (const session of sessions) {
      const events = eventsOf(session);
      const replies = events.filter(({ type }) => type === "turn_end").map(({ reply }) => reply);
      const [delegation, write] = events.filter(({ type }) => type === "tool_call");
      expect(session.verdict).toBe("passed");
      expect(replies).toEqual(["Noted.", "Blue."]);
      expect(write).toMatchObject({ name: "Write", turn: 0, subagent: delegation.id });
    }
  });
});

test.skipIf(!claude)(
  "Claude Code's sentence for no output does not hide its loss",
  SLOW,
  async () => {
    const project = createProject({
      ...suiteOf(["Run say.sh."], [{ type: "last_run_succeeded", command: "say" }]),
      "start/say.sh": "echo probe",
    });
    const upstream = await startUpstream("messages", ({ items }) =>
      resultsIn(items).length === 0 ? call("Bash", { command: "sh say.sh" }) : say("Done."),
    );
    const suite = ["--suite", "suite.yaml", "--model", "claude-sonnet-4-5"];
    const url = `${upstream.url}/messages`;
    const live = await runAgent(project, claude, [...suite, "--base-url", url, "--record"]);
    expect(live.session.verdict, live.session.message).toBe("passed");
    project.write({ "start/say.sh": "true" });
    const { session } = await runAgent(project, claude, [...suite, "--mode", "replay"]);
    expect(session.message).toContain("the result of Bash lost its only line");
  },
);
