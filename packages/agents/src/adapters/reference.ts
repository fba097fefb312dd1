import { InputError, shipped } from "@dhelix-e2e/base";
import { dhelixJson } from "../drivers/dhelix-json.ts";
import { packageJsonIn } from "../launch/checkout.ts";
import { openaiEnvironment } from "../launch/openai-environment.ts";
import type { LoopSettings } from "../reference/settings.ts";
import type { Adapter } from "./adapter.ts";
import { DHELIX_TRAITS } from "./dhelix.ts";

function tokenCount(env: NodeJS.ProcessEnv, name: string, fallback: number): number {
  const count = Number(env[name] || fallback);
  if (Number.isInteger(count) && count > 0) return count;
  throw new InputError(
    `${name} is "${env[name]}", which is not a number of tokens.`,
    `Set it like ${name}=${fallback}.`,
  );
}

export function loopSettings(env: NodeJS.ProcessEnv): LoopSettings {
  return {
    maxTokens: tokenCount(env, "E2E_MAX_TOKENS", 16_384),
    maxContextTokens: tokenCount(env, "E2E_MAX_CONTEXT_TOKENS", 128_000),
    stream: env.E2E_STREAM === "1",
  };
}

export const reference: Adapter = {
  id: "reference",
  installHint: "It ships with dhelix-e2e; reinstall that.",
  locate: async ({ env }) => ({
    id: "reference",
    adapter: "reference",
    selector: ["--agent", "reference"],
    version: String(packageJsonIn(shipped()).version),
    command: [process.execPath, shipped("dist", "agents", "reference.mjs")],
    settings: { loop: loopSettings(env) },
    readable: [shipped("dist", "agents")],
  }),
  driver: ({ command, settings }) => ({
    ...DHELIX_TRAITS,
    means: ["interrupt", "kill", "permission"],
    start: (context) =>
      dhelixJson.hold(context, {
        command: [...command.map(context.sandbox.pathInside), JSON.stringify(settings?.loop)],
        env: openaiEnvironment(context),
      }),
  }),
};
