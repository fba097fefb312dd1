import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError, shipped } from "@dhelix-e2e/base";
import type { AgentInstall, AgentSearch } from "@dhelix-e2e/core";
import { findTsx } from "@dhelix-e2e/core/toolchains";
import { dhelixJson } from "../drivers/dhelix-json.ts";
import { checkoutVersion, linkedModules, packageRootOf } from "../launch/checkout.ts";
import { openaiEnvironment } from "../launch/openai-environment.ts";
import type { Adapter } from "./adapter.ts";
import { DHELIX_TRAITS, findDhelix, neutralModelName } from "./dhelix.ts";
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
  return {
    id: "dhelix-lib",
    adapter: "dhelix-lib",
    selector: [
      "--agent",
      "dhelix-lib",
      ...(search.path === undefined ? [] : ["--agent-path", search.path]),
    ],
    version: await checkoutVersion(root),
    location: root,
    command: [
      process.execPath,
      "--import",
      fileURLToPath(loader),
      shipped("dist", "agents", "dhelix-lib.mjs"),
      root,
    ],
    readable: [root, ...linkedModules(root), modules, shipped("dist", "agents")],
    settings: { loop: loopSettings(search.env) },
  };
}

export const dhelixLib: Adapter = {
  id: "dhelix-lib",
  installHint: HINT,
  locate,
  driver: ({ command, settings }) => ({
    ...DHELIX_TRAITS,
    means: ["interrupt", "permission"],
    start: (context) =>
      dhelixJson.hold(context, {
        command: [...command.map(context.sandbox.pathInside), JSON.stringify(settings?.loop)],
        env: openaiEnvironment({ ...context, model: neutralModelName(context.model) }),
      }),
  }),
};
