/** The process of dhelix-lib. It runs under tsx, and takes a checkout's path and the loop's settings. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { JsonObject } from "@dhelix-e2e/base";
import { readSettings, report, serveTurns } from "../reference/serve.ts";
import { type Registry, wireFeatures } from "./features.ts";

interface Message {
  role: string;
  content: string;
}

/** What this file uses of dhelix, under the names that its modules export. */
interface Dhelix {
  runAgentLoop(
    config: JsonObject,
    messages: Message[],
  ): Promise<{ messages: Message[]; iterations: number; aborted: boolean }>;
  OpenAICompatibleClient: new (options: JsonObject) => object;
  ToolRegistry: new () => Registry;
  selectStrategy(model: string): object;
  createEventEmitter(): { on(name: string, listener: (event: JsonObject) => void): void };
  buildSystemPrompt(options: JsonObject): string;
}

const MODULES = [
  "core/agent-loop",
  "core/system-prompt-builder",
  "llm/client",
  "llm/tool-call-strategy",
  "tools/registry",
  "utils/events",
];
const TOOLS = {
  "file-read": "fileReadTool",
  "file-write": "fileWriteTool",
  "file-edit": "fileEditTool",
  "bash-exec": "bashExecTool",
  "glob-search": "globSearchTool",
  "grep-search": "grepSearchTool",
};

const [checkout = "", settings = ""] = process.argv.slice(2);
const { maxTokens, maxContextTokens, stream } = readSettings(settings, process.env);
const { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey, OPENAI_MODEL: model = "" } = process.env;
const load = (name: string): Promise<JsonObject> =>
  import(pathToFileURL(join(checkout, "src", `${name}.ts`)).href);

const dhelix: Dhelix = Object.assign({}, ...(await Promise.all(MODULES.map(load))));
const toolRegistry = new dhelix.ToolRegistry();
const tools = Object.entries(TOOLS).map(
  async ([file, name]) => (await load(`tools/definitions/${file}`))[name],
);
toolRegistry.registerAll(await Promise.all(tools));
const events = dhelix.createEventEmitter();
events.on("tool:start", ({ id, name }) => report({ type: "tool-start", id, name }));
events.on("tool:complete", ({ id, name, isError }) =>
  report({ type: "tool-complete", id, name, isError }),
);

const workingDirectory = process.cwd();
const config = {
  model,
  toolRegistry,
  events,
  workingDirectory,
  maxTokens,
  maxContextTokens,
  useStreaming: stream,
  client: new dhelix.OpenAICompatibleClient({ baseURL, apiKey }),
  strategy: dhelix.selectStrategy(model),
  // The gateway holds every agent to the session's own limit.
  maxIterations: Number.MAX_SAFE_INTEGER,
};

const judge = await wireFeatures(load, config);

let history: Message[] = [
  { role: "system", content: dhelix.buildSystemPrompt({ toolRegistry, workingDirectory }) },
];
await serveTurns(async (content, { signal, permits }) => {
  async function checkPermission(call: { name: string; arguments: object }): Promise<JsonObject> {
    const ruling = judge?.(call);
    if (ruling && !ruling.requiresPrompt) return ruling;
    const allowed = await permits({ name: call.name, arguments: JSON.stringify(call.arguments) });
    return { allowed };
  }
  const steered = { ...config, signal, checkPermission };
  const asked = [...history, { role: "user", content }];
  const { messages, iterations, aborted } = await dhelix.runAgentLoop(steered, asked);
  history = [...messages];
  const last = history.at(-1);
  return { text: last?.role === "assistant" ? last.content : "", iterations, aborted };
});
process.exit();
