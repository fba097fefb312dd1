import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import type { AgentContext, AgentInstall, AgentSearch } from "@dhelix-e2e/core";
import { findProgram } from "@dhelix-e2e/sandbox";
import { dhelixJson } from "../drivers/dhelix-json.ts";
import {
  checkoutVersion,
  examineBuild,
  linkedModules,
  packageJsonIn,
  packageRootOf,
} from "../launch/checkout.ts";
import { type TerminalSettings, terminalProtocol, terminalSchema } from "../terminal/protocol.ts";
import { requirePty } from "../terminal/pty.ts";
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
function gatewayEnvironment({ gatewayUrl, token, model }: AgentContext): Record<string, string> {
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

const TUI = "dhelix-tui";

const SCREEN = {
  // The right end of the status bar, "● ready │". The same word in a reply has no border after it.
  ready: String.raw`ready[^│\n]*│\n\s*└─`,
  // The status bar while it connects to MCP servers.
  busy: "MCP 연결 중",
  // The first line of its banner: a rounded box that begins with an icon and "Error:" or "Recovery:".
  error: String.raw`(?<=─╮\n\s*│ \S+ +)(Error|Recovery): .*`,
  permission: {
    // It shows a call's arguments whole, so its heading may have scrolled away. The screen then begins inside its box.
    prompt: "(Permission required|(?<![^]) *│)[^▸]*?(?=(▸ )?Allow once[ ▸]+Allow for session)",
    allow: [{ waitFor: "▸ Allow once" }, "enter"],
    deny: ["left", { waitFor: "▸ Deny" }, "enter"],
  },
  // Escape is meant to cancel too, but does nothing in 0.2.0.
  interrupt: ["ctrl+c"],
  queue: ["enter"],
  resume: ["--continue"],
};

/** Made on demand, since every command loads all adapters. */
export const terminalSettings = (): TerminalSettings => terminalSchema.parse(SCREEN);

/** dhelix as people use it: in its terminal interface, where it streams, asks for permission and has commands. */
export const dhelixTui: Adapter = {
  ...dhelix,
  id: TUI,
  async locate(search) {
    const install = await dhelix.locate(search);
    if (!install) return undefined;
    requirePty(TUI, search.env.PATH);
    return { ...install, id: TUI, adapter: TUI, selector: ["--agent", TUI, ...install.selector] };
  },
  get output() {
    return terminalProtocol(terminalSettings());
  },
  means: ["keys", "interrupt", "kill", "permission", "type"],
  setup: (context) => ({
    args: ["-m", neutralModelName(context.model)],
    env: gatewayEnvironment(context),
  }),
};
