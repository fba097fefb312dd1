import { piRpc } from "../drivers/pi-rpc.ts";
import { programAdapter } from "./program.ts";

export const pi = programAdapter({
  id: "pi",
  npmPackage: "@earendil-works/pi-coding-agent",
  output: piRpc,
  wire: "chat_completion",
  means: ["interrupt", "kill", "type"],
  instructionFile: "AGENTS.md",
  setup({ gatewayUrl, token, model }, { wire }) {
    const api = wire === "responses" ? "openai-responses" : "openai-completions";
    const gateway = { baseUrl: `${gatewayUrl}/v1`, api, apiKey: token, models: [{ id: model }] };
    return {
      args: ["--mode", "rpc", "--provider", "gateway", "--model", model],
      env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
      files: { ".pi/agent/models.json": { providers: { gateway } } },
    };
  },
});
