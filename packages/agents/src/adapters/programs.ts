/** The built-in agents that are programs on PATH. */

import { SCRIPTED_MODEL } from "@dhelix-e2e/core";
import { acp } from "../drivers/acp.ts";
import { codexAppServer } from "../drivers/codex-app-server.ts";
import { piRpc } from "../drivers/pi-rpc.ts";
import { unsettledPiRpc } from "../drivers/pi-unsettled.ts";
import { streamJson } from "../drivers/stream-json.ts";
import { isOlderThan } from "./adapter.ts";
import type { Program } from "./program.ts";

const CLAUDE_ASKING = ["--permission-mode", "default", "--permission-prompt-tool", "stdio"];

/** The name becomes part of a URL, and some names start a router. The gateway puts the real one back. */
const NEUTRAL_GEMINI_MODEL = "gemini-2.5-pro";

/**
 * Codex and Copilot choose their tools by the model's name. For a script they are told one that gets `apply_patch`:
 * otherwise Codex has only a shell, and Copilot cannot make a new file's folder.
 */
const withPatchTool = (model: string): string => (model === SCRIPTED_MODEL ? "gpt-5.5" : model);

/** The first releases of pi that send `agent_settled`, that need only the id of a model, and that take a prompt during a turn. */
const PI_SINCE = { settled: "0.80.4", modelDefaults: "0.51.0", steering: "0.32.2" };

/** What later releases of pi assume. */
const PI_MODEL_DEFAULTS = {
  name: "gateway",
  reasoning: false,
  input: ["text"],
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  contextWindow: 128_000,
  maxTokens: 16_384,
};

export const PROGRAMS: readonly Program[] = [
  {
    id: "claude",
    npmPackage: "@anthropic-ai/claude-code",
    output: streamJson,
    wire: "messages",
    means: ["interrupt", "kill", "permission", "type"],
    instructionFile: "CLAUDE.md",
    setup: ({ gatewayUrl, token, model, userWill }, { isHarness }) => ({
      args: [
        "-p",
        "--input-format",
        "stream-json",
        "--output-format",
        "stream-json",
        "--verbose",
        ...(userWill?.includes("permission") ? CLAUDE_ASKING : ["--dangerously-skip-permissions"]),
        "--model",
        model,
      ],
      env: {
        ANTHROPIC_BASE_URL: gatewayUrl,
        ANTHROPIC_API_KEY: token,
        // Without it, root may not skip permissions.
        IS_SANDBOX: "1",
        DISABLE_AUTOUPDATER: "1",
        DISABLE_TELEMETRY: "1",
        DISABLE_ERROR_REPORTING: "1",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
        CLAUDE_CODE_ATTRIBUTION_HEADER: "0",
        ...(isHarness && { MAX_THINKING_TOKENS: "0", CLAUDE_CODE_DISABLE_THINKING: "1" }),
      },
    }),
  },
  {
    id: "codex",
    npmPackage: "@openai/codex",
    output: codexAppServer,
    wire: "responses",
    means: ["interrupt", "kill", "permission", "type"],
    instructionFile: "AGENTS.md",
    failure: String.raw`(?<![^])(?:(?:Chunk ID.*\nWall time.*\nProcess exited with code|Exit code:) [1-9]|apply_patch verification failed|Script failed)`,
    setup: ({ gatewayUrl, token, model }, { websocket }) => ({
      args: ["app-server"],
      env: { GATEWAY_KEY: token },
      files: {
        ".codex/config.toml": `
model = ${JSON.stringify(withPatchTool(model))}
model_provider = "gateway"
check_for_update_on_startup = false
web_search = "disabled"
features.plugins = false
analytics.enabled = false
feedback.enabled = false

[model_providers.gateway]
name = "gateway"
base_url = "${gatewayUrl}/v1"
env_key = "GATEWAY_KEY"
wire_api = "responses"
supports_websockets = ${websocket}
`,
      },
    }),
  },
  {
    id: "opencode",
    npmPackage: "opencode-ai",
    output: acp,
    wire: "chat_completion",
    means: ["interrupt", "kill", "permission"],
    instructionFile: "AGENTS.md",
    setup({ gatewayUrl, token, model, userWill }, { wire }) {
      const isResponses = wire === "responses";
      const gateway = {
        npm: isResponses ? "@ai-sdk/openai" : "@ai-sdk/openai-compatible",
        options: { baseURL: `${gatewayUrl}/v1`, apiKey: token },
        models: { [model]: isResponses ? { options: { store: false } } : {} },
      };
      const config = {
        model: `gateway/${model}`,
        provider: { gateway },
        enabled_providers: ["gateway"],
        agent: { title: { disable: true }, summary: { disable: true } },
        share: "disabled",
        permission: userWill?.includes("permission") ? "ask" : "allow",
      };
      return {
        args: ["acp"],
        env: {
          OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
          OPENCODE_DISABLE_AUTOUPDATE: "1",
          OPENCODE_DISABLE_MODELS_FETCH: "1",
          OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
          OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        },
        // It installs plugin packages here as it starts. A variable would also stop the npm that the model runs.
        files: { ".config/opencode/.npmrc": "offline=true\n" },
      };
    },
  },
  {
    id: "pi",
    npmPackage: "@earendil-works/pi-coding-agent",
    formerPackage: "@mariozechner/pi-coding-agent",
    output: piRpc,
    wire: "chat_completion",
    means: ["interrupt", "kill", "type"],
    instructionFile: "AGENTS.md",
    inRelease: (install) => ({
      ...(isOlderThan(install, PI_SINCE.settled) && { output: unsettledPiRpc }),
      ...(isOlderThan(install, PI_SINCE.steering) && { means: ["interrupt", "kill"] }),
    }),
    setup({ gatewayUrl, token, model }, { wire, install }) {
      const defaults = isOlderThan(install, PI_SINCE.modelDefaults) && PI_MODEL_DEFAULTS;
      const api = wire === "responses" ? "openai-responses" : "openai-completions";
      const gateway = {
        baseUrl: `${gatewayUrl}/v1`,
        api,
        apiKey: token,
        models: [{ ...defaults, id: model }],
      };
      return {
        args: ["--mode", "rpc", "--provider", "gateway", "--model", model],
        env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
        files: { ".pi/agent/models.json": { providers: { gateway } } },
      };
    },
  },
  {
    id: "gemini",
    npmPackage: "@google/gemini-cli",
    output: acp,
    wire: "gemini",
    means: ["interrupt", "kill", "permission"],
    instructionFile: "GEMINI.md",
    failure: String.raw`(?:^|\\n)Exit Code: [1-9]`,
    setup: ({ gatewayUrl, token, model, userWill }) => ({
      args: [
        "--acp",
        ...(userWill?.includes("permission") ? [] : ["--yolo"]),
        "--model",
        /^gemini-[\w.-]+$/.test(model) ? model : NEUTRAL_GEMINI_MODEL,
      ],
      env: {
        GEMINI_API_KEY: token,
        GOOGLE_GEMINI_BASE_URL: gatewayUrl,
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        GEMINI_CLI_NO_RELAUNCH: "true",
      },
      files: {
        ".gemini/settings.json": {
          security: { auth: { selectedType: "gemini-api-key" } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          // It lists its skills in a random order, so no two prompts would be alike.
          skills: { enabled: false },
        },
      },
    }),
  },
  {
    id: "copilot",
    npmPackage: "@github/copilot",
    output: acp,
    wire: "chat_completion",
    means: ["interrupt", "kill", "permission"],
    instructionFile: "AGENTS.md",
    failure: String.raw`with exit code [1-9]\d*>\s*(?![^])`,
    setup: ({ gatewayUrl, token, model, userWill }) => ({
      args: ["--acp", ...(userWill?.includes("permission") ? [] : ["--allow-all"])],
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_AUTO_UPDATE: "false",
        COPILOT_PROVIDER_BASE_URL: `${gatewayUrl}/v1`,
        COPILOT_PROVIDER_API_KEY: token,
        COPILOT_MODEL: withPatchTool(model),
      },
    }),
  },
  {
    id: "auggie",
    npmPackage: "@augmentcode/auggie",
    output: acp,
    wire: "chat_completion",
    instructionFile: "AGENTS.md",
    login: "AUGMENT_SESSION_AUTH",
    setup: () => ({
      args: ["--acp", "--allow-indexing"],
      env: { AUGMENT_DISABLE_AUTO_UPDATE: "1" },
    }),
  },
  {
    id: "amp",
    npmPackage: "@ampcode/cli",
    output: streamJson,
    wire: "chat_completion",
    instructionFile: "AGENTS.md",
    login: "AMP_API_KEY",
    setup: () => ({
      args: (prompt, thread) => [
        ...(thread ? ["threads", "continue", thread] : []),
        `--execute=${prompt}`,
        "--stream-json",
      ],
      env: { AMP_SKIP_UPDATE_CHECK: "1" },
      files: {
        ".config/amp/settings.json": {
          "amp.dangerouslyAllowAll": true,
          "amp.updates.mode": "disabled",
        },
      },
    }),
  },
];
