import { acp } from "../drivers/acp.ts";
import { withPatchTool } from "./adapter.ts";
import { programAdapter } from "./program.ts";

export const copilot = programAdapter({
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
});
