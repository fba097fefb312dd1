// The agent files in examples/agents, on the real agents.
import { describe, expect, test } from "vitest";
import { createProject, eventsOf, scriptedSuite } from "../../support/project.ts";
import { EXAMPLE_AGENTS, exampleFile, outcomes, pathWith, SLOW } from "./installed.ts";

/** cn edits only a file that it has read, and aider's edit blocks cannot read. */
function suiteFor(id: string) {
  const first = [{ write: { path: "notes/a.txt", content: "one two\nthree\n" } }, { say: "Made." }];
  const second = [
    { write: { path: "b.txt", content: "four\n" } },
    ...(id === "aider" ? [] : [{ read: "notes/a.txt" }]),
    { edit: { path: "notes/a.txt", old: "two", new: "2" } },
    { say: "Changed." },
  ];
  return scriptedSuite(
    [
      { steps: first },
      { steps: second, checks: [{ type: "response_contains", any: ["Changed."] }] },
    ],
    { checks: [{ type: "file_contains", path: "notes/a.txt", substring: "one 2\nthree\n" }] },
  );
}

describe.each(EXAMPLE_AGENTS)("$id", SLOW, (installed) => {
  const { id, version } = installed;
  const agent = ["--agent", exampleFile(id)];
  const env = { PATH: pathWith(installed) };

  test("writes and edits on a script, and replays that strictly", async () => {
    const project = createProject(suiteFor(id));
    const run = (...args: string[]) =>
      project.run([...agent, "--suite", "suite.yaml", ...args], { env });
    const { report, session } = await run("--mode", "scripted", "--record");
    expect(outcomes(report)).toEqual(["sample"]);
    expect(session.agentVersion).toBe(version);
    // Qwen Code's memory and suggestion requests are not the turn's.
    const own = eventsOf(session).filter(({ type, side }) => type === "exchange" && !side);
    expect(own).toHaveLength(id === "aider" ? 2 : 6);
    const turns = eventsOf(session).filter(({ type }) => type === "turn_end");
    expect(turns.map(({ changes }) => changes.map(({ path }) => path))).toEqual([
      ["notes/a.txt"],
      ["b.txt", "notes/a.txt"],
    ]);
    const replayed = await run("--mode", "replay", "--strict");
    expect(outcomes(replayed.report)).toEqual(["sample"]);
    expect(replayed.report.digest).toBe(report.digest);
  });

  test("is found sound by doctor", async () => {
    const { code, stdout } = await createProject().cli(["doctor", ...agent], { env });
    expect(code, stdout).toBe(0);
  });
});
