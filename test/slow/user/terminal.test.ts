import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, eventsOf, REPO } from "../../support/project.ts";

const STEERED = join(REPO, "test", "support", "steered");
const AGENT = {
  id: "screen",
  command: ["node", join(STEERED, "screen.mjs")],
  readable: [STEERED],
  protocol: "terminal",
  terminal: {
    ready: "^\\[ready\\]$",
    error: "^Error: .*",
    permission: { prompt: "allow .*\\?", allow: ["y"], deny: ["n"] },
    interrupt: ["escape"],
    resume: ["--continue"],
    columns: 100,
  },
};
const SAMPLE = ["--suite", "suite.yaml", "--agent", "agents/screen.yaml"];

const projectWith = (turns: object[], more = {}) =>
  createProject({ "agents/screen.yaml": AGENT, "suite.yaml": { id: "sample", turns, ...more } });

test("prompts, commands and keys arrive whole, and the session replays without the sandbox", async () => {
  // Longer than one read of a terminal, so that a cut could fall inside a character.
  const long = Array.from({ length: 20 }, (_, at) => `${at}: ${"한글😀 ".repeat(20)}끝`).join("\n");
  const project = projectWith([
    {
      prompt: "/help",
      local: true,
      steps: [{ say: "Unused." }],
      checks: [{ type: "screen_contains", all: ["Commands:", "100 columns"] }],
    },
    {
      keys: ["shift+tab", { waitFor: "Plan mode" }, { type: "Run it." }, "enter"],
      steps: [{ run: "echo ran > log.txt" }, { say: "It has <b>run</b>." }],
      checks: [
        { type: "file_equals", path: "log.txt", content: "ran\n" },
        { type: "screen_contains", all: ["It has <b>run</b>."] },
      ],
    },
    {
      prompt: `${long}\n`,
      steps: [{ say: "받았습니다." }],
      checks: [
        { type: "request_contains", part: "user", all: [long] },
        { type: "screen_contains", all: ["받았습니다."] },
        { type: "history_intact" },
      ],
    },
  ]);
  const { session, report } = await project.run([...SAMPLE, "--mode", "scripted", "--record"]);
  expect(session).toMatchObject({ verdict: "passed", message: "6 of 6 checks passed." });

  const cast = readFileSync(join(session.dir, "terminal.cast"), "utf8").trim().split("\n");
  const [header, ...frames] = cast.map((line) => JSON.parse(line));
  expect(header).toMatchObject({ version: 2, width: 100, height: 50 });
  expect(frames.filter(([, code]) => code === "m")).toHaveLength(3);
  expect(frames.some(([, code, data]) => code === "o" && data.includes("\x1b[32m"))).toBe(true);

  const replay = [...SAMPLE, "--mode", "replay", "--strict", "--sandbox", "off"];
  const replayed = await project.run(replay);
  expect(replayed.session.verdict).toBe("passed");
  expect(replayed.report.digest).toBe(report.digest);
});

test("a user interrupts, kills and denies at the keyboard", async () => {
  const project = createProject({ "agents/screen.yaml": AGENT });
  const drills = ["--drill", "interrupt-reply,kill-tool,deny-parallel", "--concurrency", "3"];
  const { report } = await project.run([...drills, "--agent", "agents/screen.yaml"]);
  expect(report.sessions.map(({ verdict, message }) => `${verdict}: ${message}`)).toEqual(
    Array(3).fill(expect.stringMatching(/^passed/)),
  );
});

test("an echoed prompt, an error on the screen and a crash do not pass", async () => {
  const project = projectWith([
    {
      prompt: "Say walnut.",
      steps: [{ say: "No." }],
      checks: [{ type: "screen_contains", all: ["walnut"] }],
    },
    { prompt: "Fail.", ends: "in_error", steps: [{ refuse: { status: 400, message: "no" } }] },
    { prompt: "Then fall behind.", steps: [{ say: "The old error is still on the screen." }] },
    { prompt: "Quote one.", steps: [{ say: "It printed:\nError: no such module" }] },
    { prompt: "/crash", local: true, steps: [{ say: "Unused." }] },
  ]);
  const { session } = await project.run([...SAMPLE, "--mode", "scripted"]);
  expect(session.turns[0].checks[0].message).toBe('expected "walnut" on the screen after turn 0');
  const ends = eventsOf(session).filter(({ type }) => type === "turn_end");
  expect(ends[1].reportedError).toContain("Error: the service answered 400");
  expect(session.verdict).toBe("failed");
  expect(session.message).toMatch(/^Turn 4 did not complete: the agent exited with code 4/);
  expect(ends[4].screen).toContain("> /crash");
});
