import { acp } from "../drivers/acp.ts";
import { programAdapter } from "./program.ts";

export const opencode = programAdapter({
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
});
