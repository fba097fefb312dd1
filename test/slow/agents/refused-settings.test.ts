// Agents that, as the adapters set them up, send a setting which a hosted service refuses.
import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";
import { startUpstream } from "../../support/upstream.ts";
import { AGENTS, outcomes, runAgent, SLOW } from "./installed.ts";
import { say } from "./replies.ts";

const codex = AGENTS.find(({ id }) => id === "codex");
const opencode = AGENTS.find(({ id }) => id === "opencode");

test.runIf(opencode)("gpt-5 gets OpenCode's output limit by the name it takes", SLOW, async () => {
  const upstream = await startUpstream("chat_completion", () => say("Hello."));
  const url = `${upstream.url}/chat/completions`;
  const args = ["--probe", "basic-prompt", "--model", "gpt-5", "--base-url", url];
  const { report } = await runAgent(createProject(), opencode, args);
  expect(outcomes(report)).toEqual(["basic-prompt"]);
  const [{ body }] = upstream.calls;
  expect(body).not.toHaveProperty("max_tokens");
  expect(body.max_completion_tokens).toBeGreaterThan(0);
});

test.runIf(codex)("the default model is not asked for reasoning by Codex", SLOW, async () => {
  const upstream = await startUpstream("responses", () => say("Hello."));
  const args = ["--probe", "basic-prompt", "--base-url", `${upstream.url}/responses`];
  const { report } = await runAgent(createProject(), codex, args);
  expect(outcomes(report)).toEqual(["basic-prompt"]);
  const [{ body }] = upstream.calls;
  expect(body.model).toBe("gpt-4.1-mini");
  expect(body).not.toHaveProperty("include");
  expect(body).not.toHaveProperty("reasoning");
});
