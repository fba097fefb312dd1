import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import type { AgentContext, AgentInstall, AgentSearch } from "@dhelix-e2e/core";
import { findProgram } from "@dhelix-e2e/sandbox";
import { dhelixJson } from "../drivers/dhelix-json.ts";
import { examineBuild } from "../launch/build.ts";
import {
  checkoutVersion,
  linkedModules,
  packageJsonIn,
  packageRootOf,
} from "../launch/checkout.ts";
import type { Adapter } from "./adapter.ts";

const ENTRY = join("bin", "dhelix.mjs");
const HINT =
  "Give its checkout or executable with --agent-path or DHELIX_BIN, or put dhelix on PATH. `--agent reference` needs nothing installed.";

/** The executable or checkout, from the flag, DHELIX_BIN, PATH and the current folder, in that order. */
export function findDhelix({ path, env, cwd }: AgentSearch): string | undefined {
  const given = path ?? (env.DHELIX_BIN || undefined);
  if (given !== undefined && !existsSync(resolve(cwd, given))) {
    throw new InputError(`There is no dhelix at ${given}.`, HINT);
  }
  const found =
    given ??
    findProgram("dhelix", env.PATH) ??
    (packageJsonIn(cwd).name === "dhelix" ? cwd : undefined);
  return found === undefined ? undefined : realpathSync(resolve(cwd, found));
}

async function locate(search: AgentSearch): Promise<AgentInstall | undefined> {
  const found = findDhelix(search);
  if (found === undefined) return undefined;
  const entry = statSync(found).isDirectory() ? join(found, ENTRY) : found;
  if (!existsSync(entry)) {
    throw new InputError(`${found} is not a dhelix checkout: it has no ${ENTRY}.`, HINT);
  }
  const root = packageRootOf(dirname(entry)) ?? entry;
  const hasSource = existsSync(join(root, "src", "index.ts"));
  if (hasSource && !existsSync(join(root, "dist", "index.js"))) {
    throw new InputError(
      `The dhelix checkout in ${root} is not built.`,
      "Run `npm install && npm run build` there.",
    );
  }
  const build = hasSource ? await examineBuild(root, join(root, "dist")) : undefined;
  if (build?.outdated) {
    throw new InputError(
      `The dhelix checkout in ${root} was built from another ${build.outdated} than it has now.`,
      "Run `npm run build` there.",
    );
  }
  return {
    id: "dhelix",
    adapter: "dhelix",
    selector: search.path === undefined ? [] : ["--agent-path", search.path],
    version: build?.version ?? (await checkoutVersion(root)),
    build: build?.hash,
    location: found,
    command: /\.[cm]?js$/.test(entry) ? [process.execPath, entry] : [entry],
    readable: [root, ...linkedModules(root)],
  };
}

/** These names would send dhelix past the gateway or to another protocol. The gateway puts the real one back. */
export function neutralModelName(model: string): string {
  return /^(claude|gemini)|codex/i.test(model) ? "gpt-4.1" : model;
}

/** Sets the variables that outrank all others, so that no `.env` can route around the gateway. */
export function gatewayEnvironment({
  gatewayUrl,
  token,
  model,
}: AgentContext): Record<string, string> {
  const url = `${gatewayUrl}/v1`;
  return {
    LOCAL_API_BASE_URL: url,
    DHELIX_BASE_URL: url,
    OPENAI_BASE_URL: url,
    LOCAL_API_KEY: token,
    DHELIX_API_KEY: token,
    OPENAI_API_KEY: token,
    LOCAL_API_KEY_HEADER: "",
    LOCAL_MODEL: "",
    DHELIX_MODEL: neutralModelName(model),
  };
}

/** Its other forms and the reference agent differ from this only where they say so. */
export const dhelix: Adapter = {
  id: "dhelix",
  installHint: HINT,
  locate,
  output: dhelixJson,
  wire: "chat_completion",
  means: ["interrupt", "kill"],
  instructionFile: "DHELIX.md",
  setup(context) {
    const always = ["-m", neutralModelName(context.model), "--output-format", "stream-json"];
    return {
      args: (prompt, id) => [...always, ...(id ? ["-r", id] : []), "-p", prompt],
      env: gatewayEnvironment(context),
    };
  },
};
