import { acp } from "../drivers/acp.ts";
import { programAdapter } from "./program.ts";

/** The name becomes part of a URL, and some names start a router. The gateway puts the real one back. */
const NEUTRAL_MODEL = "gemini-2.5-pro";

export const gemini = programAdapter({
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
      /^gemini-[\w.-]+$/.test(model) ? model : NEUTRAL_MODEL,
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
});
