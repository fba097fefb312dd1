import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";
import { AGENTS, outcomes, runAgent, SLOW } from "./installed.ts";

test.each(AGENTS)(
  "$id is interrupted, killed and denied, and replays that",
  SLOW,
  async (agent) => {
    const drills = ["interrupt-reply", "kill-tool", ...(agent.id === "pi" ? [] : ["deny-command"])];
    const project = createProject();
    const args = ["--drill", drills.join(), "--concurrency", "3"];
    const recorded = await runAgent(project, agent, [...args, "--mode", "scripted", "--record"]);
    expect(outcomes(recorded.report)).toEqual(drills);
    const replayed = await runAgent(project, agent, [...args, "--mode", "replay"]);
    expect(outcomes(replayed.report)).toEqual(drills);
  },
);
