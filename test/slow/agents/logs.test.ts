import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, scriptedSuite } from "../../support/project.ts";
import { AGENTS, runAgent, SLOW } from "./installed.ts";

const LOG_FOLDERS = {
  claude: ".claude/projects",
  codex: ".codex/sessions",
  pi: ".pi/agent/sessions",
};
const START = "const sign = 'EUR';\n\tindented();\n";

test.for(AGENTS.filter(({ id }) => id in LOG_FOLDERS))(
  "the log that $id writes today becomes a suite that it passes",
  SLOW,
  async (agent) => {
    const edit = { path: "a.js", old: "EUR", new: "$$&" };
    const keep = `sleep 1; find ~/${LOG_FOLDERS[agent.id]} -name '*.jsonl' -exec cp {} log.jsonl ';'`;
    const turns = [
      { steps: [{ read: "a.js" }, { edit }, { say: "Done." }] },
      { steps: [{ run: keep }, { say: "Kept." }] },
    ];
    const project = createProject(scriptedSuite(turns, { files: { "a.js": START } }));
    const play = (suite: string) =>
      runAgent(project, agent, ["--suite", suite, "--mode", "scripted"]);
    const log = join((await play("suite.yaml")).session.dir, "workspace", "log.jsonl");
    const { code, stderr } = await project.cli([
      "freeze",
      "--log",
      log,
      "--turns",
      "0",
      "--out",
      "kept",
    ]);
    expect(code, stderr).toBe(0);
    expect(project.read("kept/start/a.js")).toBe(START);
    const { session } = await play("kept");
    expect(session.verdict, session.message).toBe("passed");
    expect(session.turns[0].checks).toMatchObject([{ type: "file_equals" }]);
  },
);
