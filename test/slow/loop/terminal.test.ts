import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { shellLine } from "@dhelix-e2e/base";
import { expect, test } from "vitest";
import { createProject, SCRIPTED, scriptedSuite } from "../../support/project.ts";
import { createQueueProject, eventually } from "../../support/queue.ts";

/** util-linux's `script` gives the command a terminal. */
function inTerminal({ bin, dir, env }, args, more = {}) {
  const line = `stty cols 120 rows 40; ${shellLine([process.execPath, bin, ...args])}`;
  const options = { cwd: dir, env: { ...env, TERM: "xterm-256color", ...more } };
  return new Promise<string>((resolve) => {
    execFile("script", ["-qec", line, "/dev/null"], options, (_error, stdout) => resolve(stdout));
  });
}

const SUITE = scriptedSuite([
  {
    steps: [{ run: "sleep 1" }, { say: "Done." }],
    checks: [{ type: "file_exists", path: "never_*made*.txt" }],
  },
]);

test.runIf(process.platform === "linux")(
  "a terminal shows the running tool, each failure once in colour, and the verdict last",
  async () => {
    const project = createProject(SUITE);
    const raw = await inTerminal(project, ["run", ...SCRIPTED]);
    const shown = stripVTControlCharacters(raw).replaceAll("\r", "");
    expect(shown).toMatch(
      /\ds {2}001-sample-reference {2}turn 0, 0 to go: running \w+ \(sleep 1\)/,
    );
    expect(shown.match(/file_exists/g)).toHaveLength(1);
    expect(shown).toContain("never_*made*.txt");
    expect(shown).toMatch(/\n✗ dhelix-e2e: failed\n$/);
    expect(raw).toContain("\x1b[31m✗ dhelix-e2e: failed");

    expect(await inTerminal(project, ["report", "last"], { NO_COLOR: "1" })).not.toContain("\x1b");
    const asked = await inTerminal(project, ["report", "last", "--format", "md"]);
    expect(asked.replaceAll("\r", "")).toBe((await project.cli(["report", "last"])).stdout);
  },
);

test("list shows the drills and laws, and what one drill does and checks", async () => {
  const project = createProject();
  const { drills, laws } = JSON.parse((await project.cli(["list", "--json"])).stdout);
  expect(drills).toContainEqual(expect.objectContaining({ id: "command-fails", family: "tools" }));
  expect(laws.map(({ id }) => id)).toContain("forbidden");
  const { stdout } = await project.cli(["list", "command-fails"]);
  expect(stdout).toMatch(/Run the three scripts.*sh quiet\.sh.*saysItFailed/s);
  expect((await project.cli(["list", "command-fail"])).stderr).toContain("command-fails");
});

test("enqueue and status name the progress file", async () => {
  const project = createQueueProject(SUITE);
  const { stderr } = await project.cli(["enqueue", ...SCRIPTED]);
  const path = /^Progress: (.+)$/m.exec(stderr)?.[1];
  await eventually(() => existsSync(path)).toBe(true);
  const { sessions } = JSON.parse((await project.cli(["status", "last", "--json"])).stdout);
  expect(sessions[0].progressFile).toBe(path);
});

const FORGETFUL = `import { appendFileSync, readFileSync } from "node:fs";
appendFileSync("said", process.argv[2] + "\\n");
const prompts = readFileSync("said", "utf8").trim().split("\\n").slice(-2);
const messages = prompts.flatMap((content) => [{ role: "user", content }, { role: "assistant", content: "Done." }]).slice(0, -1);
const body = JSON.stringify({ model: "m", tools: [{ type: "function", function: { name: "read" } }], messages });
const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY };
await (await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", headers, body })).text();
`;

test.runIf(process.platform === "linux")(
  "a terminal shows what a request lost, as a diff",
  async () => {
    const prompts = ["Use tabs in every file.", "Write the parser.", "Write the printer."];
    const project = createProject({
      ...scriptedSuite(prompts.map((prompt) => ({ prompt, steps: [{ say: "Done." }] }))),
      "agent/agent.mjs": FORGETFUL,
      "agent/agent.yaml": {
        id: "mine",
        calibrate: false,
        command: ["node", "{dir}/agent.mjs", "{prompt}"],
      },
    });
    const flags = ["--suite", "suite.yaml", "--agent", "agent/agent.yaml", "--mode", "scripted"];
    const shown = await inTerminal(project, ["run", ...flags]);
    expect(shown).toContain("history-lost");
    expect(shown).toContain("\x1b[31m- messages[0] user: Use tabs in every file.");
  },
);
