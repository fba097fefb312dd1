import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";
import { AGENTS, exampleFile, outcomes, pathWith, runAgent, SLOW } from "./installed.ts";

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

const pi = AGENTS.find(({ id }) => id === "pi");

test.runIf(pi)(
  "pi works through its terminal interface, from an agent file alone",
  SLOW,
  async () => {
    const file = exampleFile("pi-terminal");
    const env = { PATH: pathWith(pi) };
    const selection = ["--scenario", "context-retention", "--drill", "interrupt-tool,kill-reply"];
    const args = ["--agent", file, ...selection, "--mode", "scripted", "--concurrency", "3"];
    const { report } = await createProject().run(args, { env });
    expect(outcomes(report).sort()).toEqual(["context-retention", "interrupt-tool", "kill-reply"]);
  },
);
