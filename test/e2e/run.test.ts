import { expect, test } from "vitest";
import { callTool, say, startModel } from "../support/model.ts";
import { createProject, SAMPLE, SCRIPTED, scriptedSuite } from "../support/project.ts";

const greeting = scriptedSuite([
  {
    steps: [
      { write: { path: "hello.txt", content: "hello\n" } },
      { run: "pwd" },
      { say: "I wrote it." },
    ],
    checks: [{ type: "file_contains", path: "hello.txt", substring: "hello" }],
  },
  {
    steps: [{ read: "hello.txt" }, { say: "It says hello." }],
    checks: [{ type: "command", run: "test -s hello.txt" }],
  },
]);

test("a cassette made in the sandbox replays strictly with and without it, to one digest", async () => {
  const project = createProject(greeting);
  expect((await project.run([...SCRIPTED, "--record"])).code).toBe(0);
  const inside = await project.run([...SAMPLE, "--mode", "replay", "--strict"]);
  const outside = await project.run([
    ...SAMPLE,
    "--mode",
    "replay",
    "--strict",
    "--sandbox",
    "off",
  ]);
  expect(inside.session).toMatchObject({ verdict: "passed", sandbox: "bubblewrap" });
  expect(outside.session).toMatchObject({ verdict: "passed", sandbox: "none" });
  expect(outside.report.digest).toBe(inside.report.digest);
  expect(outside.stderr).toContain("No sandbox");
});

test("a live model that only claims success fails, and later turns still run", async () => {
  const model = await startModel(() => say("Done! Everything works."));
  const { code, session } = await createProject(greeting).run([...SAMPLE, "--base-url", model.url]);
  expect(code).toBe(1);
  expect(session.verdict).toBe("failed");
  expect(session.turns.map((turn) => turn.checks[0].verdict)).toEqual(["failed", "failed"]);
});

test("an agent that writes valid work and then hangs fails on time, is graded, and replays to the same failure", async () => {
  const model = await startModel(({ body }) =>
    body.messages.length === 2
      ? callTool("bash_exec", { command: "echo hello > hello.txt; sleep 999" })
      : say("Done."),
  );
  const project = createProject(greeting);
  const live = await project.run([
    ...SAMPLE,
    "--base-url",
    model.url,
    "--turn-timeout",
    "5s",
    "--record",
  ]);
  expect(live.session).toMatchObject({
    verdict: "failed",
    message: "Turn 0 ran past its limit of 5s.",
  });
  expect(live.session.turns[0].checks[0].verdict).toBe("passed");
  const replay = await project.run([...SAMPLE, "--mode", "replay"]);
  expect(replay.session.message).toBe(live.session.message);
  expect(replay.report.digest).toBe(live.report.digest);
});
