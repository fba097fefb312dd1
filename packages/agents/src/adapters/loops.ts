/** The agent loops that run in a process of this package's own: the reference agent, and dhelix as a library. */

import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, shipped } from "@dhelix-e2e/base";
import type { AgentInstall, AgentSearch } from "@dhelix-e2e/core";
import { findTsx } from "@dhelix-e2e/core/toolchains";
import {
  checkoutVersion,
  linkedModules,
  packageJsonIn,
  packageRootOf,
} from "../launch/checkout.ts";
import { openaiEnvironment } from "../launch/environment.ts";
import type { LoopSettings } from "../reference/serve.ts";
import { type Adapter, named } from "./adapter.ts";
import { dhelix, findDhelix, neutralModelName } from "./dhelix.ts";

function tokenCount(env: NodeJS.ProcessEnv, name: string, fallback: number): number {
  const count = Number(env[name] || fallback);
  if (Number.isInteger(count) && count > 0) return count;
  throw new InputError(
    `${name} is "${env[name]}", which is not a number of tokens.`,
    `Set it like ${name}=${fallback}.`,
  );
}

function loopSettings(env: NodeJS.ProcessEnv): LoopSettings {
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

const LOOP = join("src", "core", "agent-loop.ts");
const HINT = "Give a dhelix checkout with --agent-path or DHELIX_BIN, or run from inside one.";

async function locate(search: AgentSearch): Promise<AgentInstall | undefined> {
  const found = findDhelix(search);
  if (found === undefined) return undefined;
  const root = statSync(found).isDirectory() ? found : (packageRootOf(dirname(found)) ?? found);
  if (!existsSync(join(root, LOOP))) {
    throw new InputError(`${root} is not a dhelix checkout: it has no ${LOOP}.`, HINT);
  }
  if (!existsSync(join(root, "node_modules"))) {
    throw new InputError(
      `The dhelix checkout in ${root} has no dependencies.`,
      "Run `npm install` there.",
    );
  }
  const { loader, modules } = findTsx([root, search.cwd], "load dhelix from its sources");
  const main = shipped("dist", "agents", "dhelix-lib.mjs");
  return {
    ...named("dhelix-lib", search.path),
    version: await checkoutVersion(root),
    location: root,
    command: [process.execPath, "--import", fileURLToPath(loader), main, root],
    readable: [root, ...linkedModules(root), modules, shipped("dist", "agents")],
    settings: { loop: loopSettings(search.env) },
  };
}

export const dhelixLib: Adapter = {
  ...dhelix,
  id: "dhelix-lib",
  installHint: HINT,
  locate,
  means: ["interrupt", "permission"],
  setup: (context, choices) =>
    reference.setup({ ...context, model: neutralModelName(context.model) }, choices),
};
