import { expect, test } from "vitest";
import { say, startModel } from "../support/model.ts";
import { createProject, scriptedSuite } from "../support/project.ts";

const TOOLS = ["file-read", "file-write", "file-edit", "bash-exec", "glob-search", "grep-search"];

/** An unbuilt checkout with dhelix's module layout, whose loop only asks the model. */
const checkout = Object.entries({
  "package.json": { name: "dhelix", version: "9.9.9", type: "module" },
  "node_modules/.keep": "",
  "src/core/agent-loop.ts": `export async function runAgentLoop({ client, model, maxTokens, toolRegistry }: any, messages: object[]) {
    const body = JSON.stringify({ model, messages, max_tokens: maxTokens, user: toolRegistry.all.join() });
    const { baseURL, apiKey } = client.options;
    const reply = await fetch(baseURL + "/chat/completions", { method: "POST", headers: { "api-key": apiKey }, body });
    return { messages: [...messages, (await reply.json()).choices[0].message], iterations: 1, aborted: false };
  }`,
  "src/core/system-prompt-builder.ts":
    'export const buildSystemPrompt = (): string => "Be brief.";',
  "src/llm/client.ts":
    "export class OpenAICompatibleClient { constructor(public options: object) {} }",
  "src/llm/tool-call-strategy.ts": "export const selectStrategy = () => ({});",
  "src/tools/registry.ts":
    "export class ToolRegistry { all = []; registerAll(all: []) { this.all = all; } }",
  "src/utils/events.ts": "export const createEventEmitter = () => ({ on() {} });",
  ...Object.fromEntries(
    TOOLS.map((name) => [
      `src/tools/definitions/${name}.ts`,
      `export const ${name.replace(/-(.)/, (_, letter) => letter.toUpperCase())}Tool = "${name}";`,
    ]),
  ),
}).map(([path, content]) => [`checkout/${path}`, content]);

test("dhelix-lib loads a checkout's sources, and carries the history into the next turn", async () => {
  const turn = { steps: [{ say: "Yes." }], checks: [{ type: "response_contains", all: ["yes"] }] };
  const project = createProject({
    ...Object.fromEntries(checkout),
    ...scriptedSuite([turn, turn]),
  });
  const model = await startModel(() => say("Yes."));
  const agent = ["--agent", "dhelix-lib", "--agent-path", "checkout"];
  const { session } = await project.run([
    "--suite",
    "suite.yaml",
    ...agent,
    "--model",
    "claude-x",
    "--base-url",
    model.url,
  ]);
  expect(session).toMatchObject({ verdict: "passed", agentVersion: "9.9.9" });
  const { body } = model.requests[1];
  expect(body).toMatchObject({ model: "claude-x", max_tokens: 16_384, user: TOOLS.join() });
  expect(body.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
});
