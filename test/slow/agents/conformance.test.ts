import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createProject, eventsOf, scriptedSuite } from "../../support/project.ts";
import { createRepository } from "../../support/repository.ts";
import { startUpstream } from "../../support/upstream.ts";
import { AGENTS, outcomes, runAgent, SLOW } from "./installed.ts";

const everyVerb = scriptedSuite([
  {
    steps: [
      { write: { path: "notes/a b.txt", content: "one two three\n\nfour\n" } },
      { read: "notes/a b.txt" },
      { edit: { path: "notes/a b.txt", old: "two", new: "2" } },
      { parallel: [{ search: "three" }, { run: "echo fine" }] },
      { run: "echo broken; exit 3" },
      { read: "absent.txt" },
      { write: { path: "again.txt", content: "first\n\nlast\n" } },
      { write: { path: "again.txt", content: "second\n" } },
      { run: "echo second | cmp - again.txt" },
      { say: "Done." },
    ],
    checks: [{ type: "file_contains", path: "notes/a b.txt", substring: "one 2 three\n\nfour\n" }],
  },
]);

describe.each(AGENTS)("$id", SLOW, (agent) => {
  test("passes its probes, and leaves its version and both logs", async () => {
    const { report, session } = await runAgent(createProject(), agent, [
      "--probe",
      "basic-prompt,tool-use",
      "--mode",
      "scripted",
      ...(agent.id === "claude" ? ["--probe", "slash-cost"] : []),
    ]);
    expect(outcomes(report)).toEqual([
      "basic-prompt",
      "tool-use",
      ...(agent.id === "claude" ? ["slash-cost"] : []),
    ]);
    expect(session.agentVersion).toBe(agent.version);
    const logs = readdirSync(session.dir).filter((name) => name.endsWith(`-${agent.id}.jsonl`));
    expect(logs.map((name) => name.split("-")[0])).toEqual(["normalized", "raw"]);
    expect(readFileSync(join(session.dir, logs[0]), "utf8")).toContain('{"type":"turn_end"}');
  });

  test("passes context-retention scripted, and replays it strictly in another folder", async () => {
    const here = createProject();
    const there = createProject({}, { name: "another place" });
    const suite = ["--scenario", "context-retention", "--cassettes", join(here.root, "tapes")];
    const recorded = await runAgent(here, agent, [...suite, "--mode", "scripted", "--record"]);
    expect(outcomes(recorded.report)).toEqual(["context-retention"]);
    // In the sandbox every workspace has one path; without it, the paths really differ.
    for (const sandbox of ["required", "off"]) {
      const strict = sandbox === "required" ? ["--strict"] : [];
      const replayed = await runAgent(there, agent, [
        ...suite,
        "--mode",
        "replay",
        "--sandbox",
        sandbox,
        ...strict,
      ]);
      expect(outcomes(replayed.report)).toEqual(["context-retention"]);
      expect(replayed.report.digest).toBe(recorded.report.digest);
    }
  });

  test("plays every verb of a script, and its tools' outcomes are known", async () => {
    const project = createProject(everyVerb);
    const { report, session } = await runAgent(project, agent, [
      "--suite",
      "suite.yaml",
      "--mode",
      "scripted",
      "--record",
    ]);
    expect(outcomes(report)).toEqual(["sample"]);
    const events = eventsOf(session);
    const uses = events
      .filter(({ type }) => type === "tool_call")
      .map(({ id, actions }) => {
        const { failed } = events.find((event) => event.type === "tool_result" && event.id === id);
        return `${actions.at(-1).kind}${failed ? " failed" : ""}`;
      });
    const overwrite = expect.stringMatching(/^(write|edit)$/);
    expect(uses).toEqual([
      "write",
      "read",
      "edit",
      "search",
      "run",
      "run failed",
      "read failed",
      "write",
      overwrite,
      "run",
    ]);
    const replayed = await runAgent(project, agent, [
      "--suite",
      "suite.yaml",
      "--mode",
      "replay",
      "--strict",
    ]);
    expect(outcomes(replayed.report)).toEqual(["sample"]);
  });

  test("documents a repository", async () => {
    const project = createProject();
    const { report } = await runAgent(project, agent, [
      "--repo",
      createRepository(project).dir,
      "--mode",
      "scripted",
    ]);
    expect(outcomes(report)).toEqual(["architecture-doc"]);
  });

  test("is stopped at the first error of a probe", async () => {
    const upstream = await startUpstream("chat_completion", (_request, response) => {
      response.writeHead(500).end('{"error":{"message":"overloaded"}}');
      return undefined;
    });
    const { session } = await runAgent(createProject(), agent, [
      "--probe",
      "tool-use",
      "--base-url",
      `${upstream.url}/chat/completions`,
    ]);
    expect(session).toMatchObject({ verdict: "errored", cause: "upstream" });
    expect(upstream.calls).toHaveLength(1);
  });
});
