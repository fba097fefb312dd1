/** What tells an agent of its gateway: variables, and files in its HOME. */

import type { AgentContext } from "@dhelix-e2e/core";
import type { WireId } from "@dhelix-e2e/fixtures/wire";
import { layDown } from "@dhelix-e2e/sandbox/workspace";

/** What is not text is written as JSON. */
export const textOfSetting = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value);

export function layDownSettings(
  files: Record<string, unknown>,
  root: string,
  executable = false,
): void {
  const frozen = Object.entries(files).map(([path, content]) => {
    const base64 = Buffer.from(textOfSetting(content)).toString("base64");
    return [path, { base64, executable }];
  });
  layDown(Object.fromEntries(frozen), root);
}

/** The placeholders that any setting of an agent may hold. */
export function sessionValues(context: AgentContext): Record<string, string> {
  const { gatewayUrl: gateway, token, model, sandbox } = context;
  return { gateway, token, model, home: sandbox.inside.home };
}

/** What each protocol's official SDK reads. The agent of an agent file also gets OpenAI's variables. */
export const WIRE_VARIABLES: Partial<Record<WireId, Record<string, string>>> = {
  messages: { ANTHROPIC_BASE_URL: "{gateway}", ANTHROPIC_API_KEY: "{token}" },
  gemini: { GOOGLE_GEMINI_BASE_URL: "{gateway}", GEMINI_API_KEY: "{token}" },
};

export function openaiEnvironment(context: AgentContext): Record<string, string> {
  const { gatewayUrl, token, model } = context;
  return { OPENAI_BASE_URL: `${gatewayUrl}/v1`, OPENAI_API_KEY: token, OPENAI_MODEL: model };
}
