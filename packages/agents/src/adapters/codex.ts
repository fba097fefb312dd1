import { codexAppServer } from "../drivers/codex-app-server.ts";
import { withPatchTool } from "./adapter.ts";
import { programAdapter } from "./program.ts";

export const codex = programAdapter({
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
});
