import { streamJson } from "../drivers/stream-json.ts";
import { programAdapter } from "./program.ts";

export const amp = programAdapter({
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
});
