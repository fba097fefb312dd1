import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { ModelReply } from "../../../packages/fixtures/src/conversation.ts";
import { createProject, eventsOf } from "../../support/project.ts";
import { startUpstream } from "../../support/upstream.ts";
import { AGENTS, outcomes, runAgent, SLOW } from "./installed.ts";

const [codex] = AGENTS.filter(({ id }) => id === "codex");

test.skipIf(!codex)("the WebSocket harness fails when Codex uses HTTP", SLOW, async () => {
  const project = createProject({
    codex: `#!/bin/sh\nsed -i /supports_websockets/d "$HOME/.codex/config.toml"\nexec '${codex.executable}' "$@"\n`,
  });
  const executable = join(project.dir, "codex");
  chmodSync(executable, 0o755);
  const args = ["--probe", "tool-use", "--mode", "scripted", "--sandbox", "off"];
  const { session } = await runAgent(
    project,
    { ...codex, executable },
    args,
    "codex-responses-ws-v2",
  );
  expect(session.verdict).toBe("failed");
  expect(session.checks.filter(({ verdict }) => verdict !== "passed")).toMatchObject([
    { type: "protocol_wire" },
  ]);
});

test.skipIf(!codex)(
  "a model that reaches the shell through JavaScript is understood",
  SLOW,
  async () => {
    const source = 'text(await tools.exec_command({ cmd: "echo probe" }))';
    const upstream = await startUpstream(
      "responses",
      ({ items }): ModelReply =>
        items.some(({ kind }) => kind === "tool_result")
          ? { items: [{ kind: "assistant", text: "Done." }], finish: "stop" }
          : {
              items: [{ kind: "tool_call", id: "call_1", name: "exec", arguments: source }],
              finish: "tool_calls",
            },
    );
    const args = [
      "--probe",
      "tool-use",
      "--model",
      "gpt-6.3-astra",
      "--base-url",
      `${upstream.url}/responses`,
    ];
    const { report, session } = await runAgent(createProject(), codex, args);
    expect(outcomes(report)).toEqual(["tool-use"]);
    expect(eventsOf(session).find(({ type }) => type === "tool_call").actions).toEqual([
      { kind: "run", command: "echo probe" },
    ]);
  },
);
