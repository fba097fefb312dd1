import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, shipped } from "@dhelix-e2e/base";
import type { AgentInstall, AgentSearch } from "@dhelix-e2e/core";
import { findTsx } from "@dhelix-e2e/core/toolchains";
import { checkoutVersion, linkedModules, packageRootOf } from "../launch/checkout.ts";
import { openaiEnvironment } from "../launch/environment.ts";
import { type Adapter, named } from "./adapter.ts";
import { dhelix, findDhelix, neutralModelName } from "./dhelix.ts";
import { loopSettings } from "./reference.ts";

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
  setup: (context, { install }) => ({
    args: [JSON.stringify(install.settings?.loop)],
    env: openaiEnvironment({ ...context, model: neutralModelName(context.model) }),
  }),
};
