/** What tells an agent of its gateway: variables, and files in its HOME. */

import type { AgentContext } from "@dhelix-e2e/core";
import { frozenTexts, layDown } from "@dhelix-e2e/sandbox/workspace";

/** By path below HOME. What is not text is written as JSON. */
export type HomeFiles = Record<string, string | object>;

export function layDownHome({ sandbox }: AgentContext, files: HomeFiles = {}): void {
  const texts = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === "string" ? content : JSON.stringify(content),
  ]);
  layDown(frozenTexts(Object.fromEntries(texts)), sandbox.host.home);
}

export function openaiEnvironment(context: AgentContext): Record<string, string> {
  const { gatewayUrl, token, model } = context;
  return { OPENAI_BASE_URL: `${gatewayUrl}/v1`, OPENAI_API_KEY: token, OPENAI_MODEL: model };
}
