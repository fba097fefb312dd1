// The model is scripted, so a reward here says nothing about any real model.
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { tableDialect } from "../../../packages/agents/src/dialects/table.ts";
import { KNOWN_TOOLS } from "../../../packages/agents/src/dialects/tools.ts";
import type { Script } from "../../../packages/fixtures/src/actions.ts";
import { harborTask, SOLVE, verifierOf } from "../../support/harbor.ts";
import { makeImage } from "../../support/image.ts";
import { createQueueProject, eventually } from "../../support/queue.ts";
import { playScript, startUpstream } from "../../support/upstream.ts";
import { AGENTS, runAgent, SLOW } from "./installed.ts";
import { holds, resultsIn } from "./replies.ts";

const PROMPTS = ["Write 42 in the file answer.", "Make the answer one higher."];
const RAISE = "echo $(($(cat answer) + 1)) > answer";
const SCRIPT: Script = [SOLVE, RAISE].map((command) => [
  { actions: [{ verb: "run", command }] },
  { say: "Done.", actions: [] },
]);
const TASK = harborTask("task", {
  "task.toml": '[[steps]]\nname = "write"\n[[steps]]\nname = "raise"\n',
  "steps/write/instruction.md": PROMPTS[0],
  "steps/raise/instruction.md": PROMPTS[1],
  "steps/raise/solution/solve.sh": RAISE,
  "steps/raise/tests/test.sh": verifierOf('[ "$(cat answer)" = 43 ]'),
});

const agents = AGENTS.filter(({ id }) => id === "pi" || id === "dhelix");

test.skipIf(agents.length === 0).each(agents)(
  "$id solves a queued Harbor task although the daemon is killed, and replays",
  SLOW,
  async (agent) => {
    const project = createQueueProject(TASK);
    const task = [
      "--suite",
      "task",
      "--base-image",
      `tiny=${makeImage(join(project.root, "base"))}`,
    ];
    const env = { PATH: [agent.node, process.env.PATH].join(delimiter) };
    const play = playScript(SCRIPT, PROMPTS, tableDialect(KNOWN_TOOLS).encoder("/app"));
    const gate = { held: 0, isOpen: false };
    const model = await startUpstream("chat_completion", async (request) => {
      if (holds(request.items, PROMPTS[1]) && resultsIn(request.items).length > 0) {
        gate.held++;
        await eventually(() => gate.isOpen).toBe(true);
      }
      return play(request);
    });
    const live = ["--model", "loopback", "--base-url", `${model.url}/chat/completions`, "--record"];
    const who = ["--agent", agent.id, "--agent-path", agent.executable];

    const run = await project.enqueue([...task, ...who, ...live], env);
    await eventually(() => gate.held).toBe(1);
    process.kill(await project.daemonPid(), "SIGKILL");
    gate.isOpen = true;
    await project.ok(["daemon", "start"], env);
    await project.ok(["tail", run]);
    const [queued] = (await project.report(run)).sessions;
    const replayed = await runAgent(project, agent, [...task, "--mode", "replay"]);

    expect(queued).toMatchObject({ verdict: "passed", reward: 1, resumed: true, source: "live" });
    // Only the reply that was under way is asked for twice.
    expect(model.calls.filter(({ request }) => request.tools.length > 0)).toHaveLength(5);
    expect(replayed.session, replayed.session.message).toMatchObject({
      verdict: "passed",
      reward: 1,
    });
  },
);
