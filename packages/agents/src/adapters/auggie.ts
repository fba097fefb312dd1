import { acp } from "../drivers/acp.ts";
import { programAdapter } from "./program.ts";

export const auggie = programAdapter({
  id: "auggie",
  npmPackage: "@augmentcode/auggie",
  output: acp,
  wire: "chat_completion",
  instructionFile: "AGENTS.md",
  login: "AUGMENT_SESSION_AUTH",
  setup: () => ({ args: ["--acp", "--allow-indexing"], env: { AUGMENT_DISABLE_AUTO_UPDATE: "1" } }),
});
