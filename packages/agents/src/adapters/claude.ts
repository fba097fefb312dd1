import { streamJson } from "../drivers/stream-json.ts";
import { programAdapter } from "./program.ts";

const ASKING = ["--permission-mode", "default", "--permission-prompt-tool", "stdio"];

export const claude = programAdapter({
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
      ...(userWill?.includes("permission") ? ASKING : ["--dangerously-skip-permissions"]),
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
});
