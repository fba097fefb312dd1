import { piRpc } from "../drivers/pi-rpc.ts";
import { unsettledPiRpc } from "../drivers/pi-unsettled.ts";
import { isOlderThan } from "./adapter.ts";
import { programAdapter } from "./program.ts";

/** The first releases that send `agent_settled`, that need only the id of a model, and that take a prompt during a turn. */
const SINCE = { settled: "0.80.4", modelDefaults: "0.51.0", steering: "0.32.2" };

/** What later releases assume. */
const MODEL_DEFAULTS = {
  name: "gateway",
  reasoning: false,
  input: ["text"],
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  contextWindow: 128_000,
  maxTokens: 16_384,
};

export const pi = programAdapter({
  id: "pi",
  npmPackage: "@earendil-works/pi-coding-agent",
  formerPackage: "@mariozechner/pi-coding-agent",
  output: piRpc,
  wire: "chat_completion",
  means: ["interrupt", "kill", "type"],
  instructionFile: "AGENTS.md",
  inRelease: (install) => ({
    ...(isOlderThan(install, SINCE.settled) && { output: unsettledPiRpc }),
    ...(isOlderThan(install, SINCE.steering) && { means: ["interrupt", "kill"] }),
  }),
  setup({ gatewayUrl, token, model }, { wire, install }) {
    const defaults = isOlderThan(install, SINCE.modelDefaults) && MODEL_DEFAULTS;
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
});
