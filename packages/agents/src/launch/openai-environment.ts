import type { AgentContext } from "@dhelix-e2e/core";

export function openaiEnvironment({
  gatewayUrl,
  token,
  model,
}: AgentContext): Record<string, string> {
  return { OPENAI_BASE_URL: `${gatewayUrl}/v1`, OPENAI_API_KEY: token, OPENAI_MODEL: model };
}
