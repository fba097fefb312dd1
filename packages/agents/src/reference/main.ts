/** The reference agent's process. */
import { ReferenceLoop, taskTool } from "./loop.ts";
import { Model } from "./model.ts";
import { readSettings, serveTurns } from "./serve.ts";
import { readUserSettings } from "./settings.ts";
import { Toolbox } from "./toolbox.ts";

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
