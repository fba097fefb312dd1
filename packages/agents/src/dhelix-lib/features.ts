/** Joins dhelix's own hooks, rules and sub-agents to its loop. It loads only what the settings ask for, which old checkouts may lack. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { JsonObject } from "@dhelix-e2e/base";

export interface Registry {
  registerAll(tools: unknown[]): void;
  get(name: string): { permissionLevel: string } | undefined;
}

type Ruling = { allowed: boolean; requiresPrompt: boolean };

/** What this file uses of dhelix, under the names that its modules export. */
interface Dhelix {
  loadHookConfig(folder: string): Promise<object>;
  HookRunner: new (config: object) => object;
  createHookAdapter(events: object, runner: object, options: JsonObject): { attach(): void };
  createAgentTool(options: JsonObject): object;
  PermissionManager: new (
    mode: string,
    rules: [],
    kept?: object,
  ) => {
    check(tool: string, level: string | undefined, args: object): Ruling;
  };
}

interface Settings {
  permissions?: object;
  permissionMode?: string;
  subagents?: boolean;
}

/** Resolves to what judges a call, if the settings have rules. */
export async function wireFeatures(
  load: (name: string) => Promise<JsonObject>,
  config: JsonObject & { toolRegistry: Registry; events: object; workingDirectory: string },
): Promise<((call: { name: string; arguments: object }) => Ruling) | undefined> {
  const { toolRegistry, events, workingDirectory, client, model, strategy } = config;
  const loadAll = async (...names: string[]): Promise<Dhelix> =>
    Object.assign({}, ...(await Promise.all(names.map(load))));
  const project = join(workingDirectory, ".dhelix");
  if (existsSync(join(project, "settings.json"))) {
    const dhelix = await loadAll("hooks/loader", "hooks/runner", "hooks/event-emitter-adapter");
    const runner = new dhelix.HookRunner(await dhelix.loadHookConfig(project));
    dhelix.createHookAdapter(events, runner, { workingDirectory }).attach();
  }

  const path = join(homedir(), ".dhelix", "settings.json");
  const settings: Settings = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  if (settings.subagents) {
    const { createAgentTool } = await loadAll("tools/definitions/agent");
    toolRegistry.registerAll([createAgentTool({ client, model, strategy, toolRegistry })]);
  }
  if (!settings.permissions && !settings.permissionMode) return undefined;
  const { PermissionManager } = await loadAll("permissions/manager");
  const manager = new PermissionManager(
    settings.permissionMode ?? "default",
    [],
    settings.permissions,
  );
  return (call) =>
    manager.check(call.name, toolRegistry.get(call.name)?.permissionLevel, call.arguments);
}
