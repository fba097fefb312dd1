import { InputError, shipped } from "@dhelix-e2e/base";
import { packageJsonIn } from "../launch/checkout.ts";
import { openaiEnvironment } from "../launch/environment.ts";
import type { LoopSettings } from "../reference/serve.ts";
import { type Adapter, named } from "./adapter.ts";
import { dhelix } from "./dhelix.ts";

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
  ...dhelix,
  id: "reference",
  installHint: "It ships with dhelix-e2e; reinstall that.",
  locate: async ({ env }) => ({
    ...named("reference"),
    version: String(packageJsonIn(shipped()).version),
    command: [process.execPath, shipped("dist", "agents", "reference.mjs")],
    settings: { loop: loopSettings(env) },
    readable: [shipped("dist", "agents")],
  }),
  means: ["interrupt", "kill", "permission", "type"],
  setup: (context, { install }) => ({
    args: [JSON.stringify(install.settings?.loop)],
    env: openaiEnvironment(context),
  }),
};
