/** What tells an agent of its gateway: variables, and files in its HOME. */
import type { AgentContext } from "@dhelix-e2e/core";
import { layDown } from "@dhelix-e2e/sandbox/workspace";

/** By path below HOME. What is not text is written as JSON. */
export type HomeFiles = Record<string, string | object>;

export function layDownHome({ sandbox }: AgentContext, files: HomeFiles = {}): void {
  const frozen = Object.entries(files).map(([path, content]) => {
    const text = typeof content === "string" ? content : JSON.stringify(content);
    return [path, { base64: Buffer.from(text).toString("base64"), executable: false }];
  });
  layDown(Object.fromEntries(frozen), sandbox.host.home);
}

export function openaiEnvironment(context: AgentContext): Record<string, string> {
  const { gatewayUrl, token, model } = context;
  return { OPENAI_BASE_URL: `${gatewayUrl}/v1`, OPENAI_API_KEY: token, OPENAI_MODEL: model };
}
