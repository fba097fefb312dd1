import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { callTool, say, startModel } from "../support/model.ts";
import { createProject, eventsOf } from "../support/project.ts";

const TASK = "Write made.txt, please.";
const agentFile = (env = {}) => ({
  "mine/agent.yaml": {
    id: "mine",
    calibrate: false,
    command: ["node", "{dir}/agent.mjs"],
    protocol: "stream-json",
    env,
  },
});
const RUN = ["--suite", "suite.yaml", "--agent", "mine/agent.yaml", "--model", "m"];

/** Records two turns, of which the first makes `call` and answers at once. */
async function record(call: object, checks: object[]) {
  const project = createProject({
    ...agentFile(),
    "mine/agent.mjs": readFileSync(new URL("../support/notifying-agent.mjs", import.meta.url)),
    "start/test.sh": "sleep 0.6",
    "suite.yaml": {
      id: "sample",
      fixture: "./start",
      turns: [{ prompt: "Begin the work." }, { prompt: "Name a colour." }],
      checks,
    },
  });
  const model = await startModel(async ({ body: { messages } }) => {
    if (messages[0].content !== TASK) {
      if (messages.length === 1) return call;
      return say(messages.at(-1).content === "Name a colour." ? "Blue." : "Noted.");
    }
    await delay(400);
    return messages.length > 1 ? say("Made.") : callTool("Bash", { command: "touch made.txt" });
  });
  const live = await project.run([
    ...RUN,
    "--base-url",
    `${model.url}/chat/completions`,
    "--record",
  ]);
  const replay = () => project.run([...RUN, "--mode", "replay", "--strict"]);
  return { project, live, replay };
}

const IN_BACKGROUND = callTool("Bash", { command: "sh test.sh", run_in_background: true });

test("a command's outcome is how it ended, wherever the news of it lands", async () => {
  const checks = [{ type: "last_run_succeeded", command: "test.sh" }];
  const { project, live, replay } = await record(IN_BACKGROUND, checks);
  expect(live.session.message).toBe("1 of 1 checks passed.");

  project.write(agentFile({ PACE_MS: "1200" }));
  const slow = await replay();
  expect(slow.session.message).toBe("1 of 1 checks passed.");
  expect(slow.report.digest).toBe(live.report.digest);

  project.write({ ...agentFile(), "start/test.sh": "sleep 0.6; exit 1" });
  expect((await replay()).session.message).toContain("Bash succeeded when recorded, but failed");
});

test("a sub-agent's work belongs to the turn that began it, and final checks wait for it", async () => {
  const checks = [{ type: "file_exists", path: "made.txt" }];
  const { live, replay } = await record(callTool("Agent", { prompt: TASK }), checks);
  for (const { session } of [live, await replay()]) {
    const events = eventsOf(session);
    const ofType = (wanted: string) => events.filter(({ type }) => type === wanted);
    expect(session.message).toBe("1 of 1 checks passed.");
    expect(ofType("turn_end").map(({ reply }) => reply)).toEqual(["Noted.", "Blue."]);
    expect(ofType("tool_call")[1]).toMatchObject({ turn: 0, subagent: "call_Agent" });
    expect(ofType("exchange").filter(({ turn }) => turn === 1)).toHaveLength(1);
  }
});
