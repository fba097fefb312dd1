/** The reference agent's process. */
import { setFlagsFromString } from "node:v8";
import { ReferenceLoop, taskTool } from "./loop.ts";
import { Model } from "./model.ts";
import { readSettings, serveTurns } from "./serve.ts";
import { readUserSettings } from "./settings.ts";
import { Toolbox } from "./toolbox.ts";

// `fetch` parses HTTP in WebAssembly, and optimising that parser takes a quarter of a short session's time.
// Its code is loaded first, since Node uses no cached code once a flag has changed.
await new Response().text();
setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");

const settings = readSettings(process.argv[2] ?? "", process.env);
const chosen = readUserSettings();
if (chosen.model) process.env.OPENAI_MODEL = chosen.model;
const servers =
  chosen.mcpServers && (await (await import("./mcp.ts")).connectServers(chosen.mcpServers));
const model = new Model(settings);
const toolbox = new Toolbox(chosen, servers?.tools);
const task = taskTool(() => new ReferenceLoop(model, settings, toolbox));
const loop = new ReferenceLoop(model, settings, chosen.subagents ? toolbox.with(task) : toolbox);
await serveTurns((prompt, user) => loop.turn(prompt, user));
await servers?.close();
