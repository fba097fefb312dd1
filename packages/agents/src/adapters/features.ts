/** The features of the built-in agents, by adapter. Each is set up as the agent's own manual says. */
import type { Feature, Featured } from "@dhelix-e2e/core";
import type { Traits } from "../agent-file/traits.ts";

/** `tools` has rules for those that need more than their name tells. */
type BuiltIn = Featured & Pick<Traits, "tools" | "subagents" | "keepsCommands">;

/** Makes features that are entries of one JSON file below HOME. */
const settingsIn =
  (path: string) =>
  (settings: Record<string, unknown>): Feature => ({ home: { [path]: settings } });

const MCP_SERVERS = { mcpServers: { "{name}": { command: "{program}" } } };
/** The form that Claude Code began, and that others have taken over. */
const HOOKS = [{ matcher: "{tool}", hooks: [{ type: "command", command: "{program}" }] }];
const COMMANDS = { compact: { prompt: "/compact" }, changeModel: { prompt: "/model {to}" } };

const DHELIX_TOOLS = {
  read: "file_read",
  write: "file_write",
  edit: "file_edit",
  search: "grep_search",
  run: "bash_exec",
};

const referenceSettings = settingsIn(".reference-agent/settings.json");
const reference: BuiltIn = {
  toolNames: { ...DHELIX_TOOLS, delegate: "task" },
  features: {
    allowCommand: referenceSettings({ allow: ["{command}"] }),
    denyTool: referenceSettings({ deny: ["{tool}"] }),
    readOnly: referenceSettings({ readOnly: true }),
    blockingHook: referenceSettings({ hooks: [{ tool: "{tool}", command: "{program}" }] }),
    mcp: referenceSettings(MCP_SERVERS),
    delegate: referenceSettings({ subagents: true }),
    images: referenceSettings({ images: true }),
    compact: { ...COMMANDS.compact, ...referenceSettings({ commands: true }) },
    changeModel: { ...COMMANDS.changeModel, ...referenceSettings({ commands: true }) },
  },
};

const dhelixSettings = settingsIn(".dhelix/settings.json");
const DHELIX_ALLOW = dhelixSettings({ permissions: { allow: ["bash_exec({command} *)"] } });
const dhelix: BuiltIn = {
  tools: { agent: { kind: "delegate", arguments: { subagent_type: "general" } } },
  toolNames: DHELIX_TOOLS,
  features: {
    denyTool: dhelixSettings({ permissions: { deny: ["{tool}"] } }),
    blockingHook: { files: { ".dhelix/settings.json": { hooks: { PreToolUse: HOOKS } } } },
  },
};

/** As a library it reads no settings by itself, so its process hands them to its own classes. */
const dhelixLib: BuiltIn = {
  ...dhelix,
  features: {
    ...dhelix.features,
    allowCommand: DHELIX_ALLOW,
    readOnly: dhelixSettings({ permissionMode: "plan" }),
    delegate: dhelixSettings({ subagents: true }),
  },
};

const dhelixTui: BuiltIn = {
  ...dhelix,
  features: {
    ...dhelix.features,
    ...COMMANDS,
    allowCommand: DHELIX_ALLOW,
    readOnly: { prompt: "/plan on" },
    mcp: settingsIn(".dhelix/mcp-servers.json")({ servers: MCP_SERVERS.mcpServers }),
  },
};

const claudeSettings = settingsIn(".claude/settings.json");
const claude: BuiltIn = {
  tools: { Agent: { kind: "delegate", arguments: { run_in_background: false } } },
  toolNames: { read: "Read", write: "Write", edit: "Edit", run: "Bash" },
  features: {
    ...COMMANDS,
    allowCommand: claudeSettings({ permissions: { allow: ["Bash({command} *)"] } }),
    denyTool: claudeSettings({ permissions: { deny: ["{tool}"] } }),
    // Otherwise a model would judge its commands.
    readOnly: {
      args: ["--permission-mode", "plan"],
      ...claudeSettings({ useAutoModeDuringPlan: false }),
    },
    blockingHook: claudeSettings({ hooks: { PreToolUse: HOOKS } }),
    mcp: settingsIn(".claude.json")({
      mcpServers: { "{name}": { command: "{program}", alwaysLoad: true } },
    }),
    images: {},
  },
};

/** Its read-only mode is a sandbox that cannot start within ours. Every command would fail, and so none would do harm. */
const codex: BuiltIn = {
  keepsCommands: true,
  tools: {
    spawn_agent: {
      kind: "delegate",
      arguments: { task_name: "helper_{task}", fork_turns: "none" },
    },
  },
  subagents: { wait: { tool: "wait_agent", arguments: {} } },
  toolNames: { write: "apply_patch", edit: "apply_patch", run: "exec_command" },
  features: {
    allowCommand: {
      home: {
        ".codex/rules/default.rules": 'prefix_rule(pattern=["{command}"], decision="allow")\n',
      },
    },
    blockingHook: {
      ...settingsIn(".codex/hooks.json")({ hooks: { PreToolUse: HOOKS } }),
      toolNames: { write: "apply_patch", edit: "apply_patch", run: "Bash" },
    },
    mcp: {
      home: {
        ".codex/config.toml": `[mcp_servers."{name}"]
command = "{program}"
omit_tools_from = ["deferred"]
`,
      },
    },
    delegate: { args: ["-c", "features.multi_agent_v2=true"] },
    compact: COMMANDS.compact,
    changeModel: { prompt: "/set-model {to}" },
    images: {},
  },
};

const geminiSettings = settingsIn(".gemini/settings.json");
const geminiRule = (...lines: string[]): Feature => ({
  home: { ".gemini/policies/rules.toml": ["[[rule]]", ...lines, "priority = 100", ""].join("\n") },
});
const gemini: BuiltIn = {
  subagents: { endTurn: { tool: "complete_task", arguments: { result: { response: "{reply}" } } } },
  tools: { invoke_agent: { kind: "delegate", arguments: { agent_name: "generalist" } } },
  toolNames: {
    read: "read_file",
    write: "write_file",
    edit: "replace",
    search: "grep_search",
    run: "run_shell_command",
  },
  features: {
    allowCommand: geminiRule(
      'toolName = "run_shell_command"',
      'commandPrefix = "{command}"',
      'decision = "allow"',
    ),
    denyTool: geminiRule('toolName = "{tool}"', 'decision = "deny"'),
    readOnly: { args: ["--approval-mode", "plan"] },
    blockingHook: geminiSettings({ hooks: { BeforeTool: HOOKS } }),
    mcp: geminiSettings(MCP_SERVERS),
    changeModel: { prompt: "/set-model {to}" },
    images: {},
  },
};

const opencodeSettings = (settings: Record<string, unknown>): Feature => ({
  env: { OPENCODE_CONFIG_CONTENT: settings },
});
const OPENCODE_TOOLS = { read: "read", write: "write", edit: "edit", search: "grep", run: "bash" };
const opencode: BuiltIn = {
  tools: { task: { kind: "delegate", arguments: { subagent_type: "general" } } },
  toolNames: OPENCODE_TOOLS,
  features: {
    compact: COMMANDS.compact,
    changeModel: {
      prompt: "/set-model gateway/{to}",
      ...opencodeSettings({ provider: { gateway: { models: { "{to}": {} } } } }),
    },
    allowCommand: opencodeSettings({
      permission: { edit: "ask", bash: { "*": "ask", "{command} *": "allow" } },
    }),
    denyTool: {
      ...opencodeSettings({ permission: { "*": "allow", "{tool}": "deny" } }),
      toolNames: { ...OPENCODE_TOOLS, write: "edit", delegate: "task" },
    },
    readOnly: opencodeSettings({ default_agent: "plan", permission: { bash: "ask" } }),
    mcp: opencodeSettings({ mcp: { "{name}": { type: "local", command: ["{program}"] } } }),
    images: opencodeSettings({
      provider: {
        gateway: {
          models: { "{model}": { modalities: { input: ["text", "image"], output: ["text"] } } },
        },
      },
    }),
  },
};

const copilot: BuiltIn = {
  tools: {
    task: { kind: "delegate", arguments: { agent_type: "general-purpose", name: "helper" } },
  },
  toolNames: { read: "view", write: "apply_patch", edit: "apply_patch", search: "rg", run: "bash" },
  features: {
    ...COMMANDS,
    allowCommand: { args: ["--allow-tool=shell({command}:*)"] },
    denyTool: {
      args: ["--deny-tool={tool}"],
      toolNames: { write: "write", edit: "write", run: "shell" },
    },
    readOnly: { args: ["--plan"] },
    blockingHook: settingsIn(".copilot/settings.json")({
      hooks: { preToolUse: [{ type: "command", matcher: "{tool}", bash: "{program}" }] },
    }),
    mcp: settingsIn(".copilot/mcp-config.json")({
      mcpServers: { "{name}": { command: "{program}", args: [], tools: ["*"] } },
    }),
  },
};

const piModels = (gateway: object): Feature =>
  settingsIn(".pi/agent/models.json")({ providers: { gateway } });
const pi: BuiltIn = {
  toolNames: { read: "read", write: "write", edit: "edit", run: "bash" },
  features: {
    denyTool: { args: ["--exclude-tools", "{tool}"] },
    readOnly: { args: ["--tools", "read,grep,find,ls"] },
    blockingHook: {
      home: {
        ".pi/agent/extensions/hook.js": `import { spawnSync } from "node:child_process";
export default (pi) => pi.on("tool_call", ({ toolName }) => {
  if (toolName === "{tool}") return { block: true, reason: String(spawnSync("{program}").stderr) };
});
`,
      },
    },
    mcp: settingsIn(".pi/agent/mcp.json")({
      mcpServers: { "{name}": { command: "{program}", exposure: "direct" } },
    }),
    images: piModels({ modelOverrides: { "{model}": { input: ["text", "image"] } } }),
    // It compacts nothing of its newest 20,000 tokens.
    compact: {
      ...COMMANDS.compact,
      ...settingsIn(".pi/agent/settings.json")({ compaction: { keepRecentTokens: 1 } }),
    },
    changeModel: { prompt: "/set-model gateway/{to}", ...piModels({ models: [{ id: "{to}" }] }) },
  },
};

export const BUILT_IN_FEATURES: Readonly<Record<string, BuiltIn>> = {
  reference,
  dhelix,
  "dhelix-lib": dhelixLib,
  "dhelix-tui": dhelixTui,
  claude,
  codex,
  gemini,
  opencode,
  copilot,
  pi,
};
