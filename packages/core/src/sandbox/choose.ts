import { execFile } from "node:child_process";
import { InputError, messageOf } from "@dhelix-e2e/base/errors";
import { bubblewrapSandbox, ISOLATION } from "./bubblewrap.ts";
import { findProgram, toolchainEnvironment } from "./environment.ts";
import { type NamespaceTools, NetworkNamespace } from "./namespace.ts";
import { type OwnMode, OwnNetwork } from "./network.ts";
import type { NetworkMode, Sandbox, SandboxKind, SandboxMode, SandboxOptions } from "./sandbox.ts";
import { unconfinedSandbox } from "./unconfined.ts";

export interface SandboxChoice {
  kind: SandboxKind;
  /** What can be had, which is `host` where a namespace cannot. */
  network: NetworkMode;
  /** Says which protection is missing, when one is. */
  warning?: string;
  create(options: SandboxOptions): Promise<Sandbox>;
}

const TRIAL = ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":"];

const trials = new Map<string, Promise<string | undefined>>();

function tried(key: string, trial: () => Promise<string | undefined>): Promise<string | undefined> {
  const outcome = trials.get(key) ?? trial();
  trials.set(key, outcome);
  return outcome;
}

/** Containers and hardened kernels often have bubblewrap but forbid what it needs. */
function whyUnusable(...start: string[]): Promise<string | undefined> {
  const [program = "", ...args] = [...start, ...ISOLATION, ...TRIAL];
  return new Promise((resolve) => {
    execFile(program, args, (error, _stdout, stderr) =>
      resolve(error ? `bubblewrap cannot run here (${stderr.trimEnd()})` : undefined),
    );
  });
}

/** Resolves when the first session can take over the trial's namespace, with the ports that were opened in it. */
let trialClosed: Promise<void> | undefined;

async function whyNoNamespace(tools: NamespaceTools, mode: OwnMode): Promise<string | undefined> {
  let network: OwnNetwork | undefined;
  try {
    network = new OwnNetwork(await NetworkNamespace.take(tools), mode);
    network.update();
    return await whyUnusable(...network.entry, tools.bwrap);
  } catch (error) {
    return `bubblewrap cannot make one here (${messageOf(error)})`;
  } finally {
    trialClosed = network?.close();
  }
}

function withOwnNetwork(tools: NamespaceTools, mode: OwnMode): SandboxChoice {
  async function create(options: SandboxOptions): Promise<Sandbox> {
    await trialClosed;
    const network = new OwnNetwork(await NetworkNamespace.take(tools), mode);
    try {
      await network.update();
      return await bubblewrapSandbox(tools.bwrap, options, network);
    } catch (error) {
      await network.close();
      throw error;
    }
  }
  return { kind: "bubblewrap", network: mode, create };
}

function refusal(demand: string, problem: string): InputError {
  const fix = `Install the bubblewrap package on Linux and allow user namespaces, or do without ${demand}.`;
  return new InputError(`${demand} cannot be met: ${problem}.`, fix);
}

function fallback(mode: SandboxMode, network: NetworkMode, reason: string): SandboxChoice {
  if (mode === "required") throw refusal("--sandbox required", reason);
  if (network === "none") throw refusal("--network none", reason);
  const warning = `No sandbox: ${reason}. The agent has its own HOME and a clean environment, but can reach your files.`;
  return {
    kind: "none",
    network: "host",
    warning,
    create: async (options) => unconfinedSandbox(options),
  };
}

export async function chooseSandbox(
  mode: SandboxMode,
  path: string | undefined,
  network: NetworkMode = "host",
): Promise<SandboxChoice> {
  if (mode === "off") return fallback(mode, network, "the sandbox is switched off");
  const bwrap = process.platform === "linux" ? findProgram("bwrap", path) : undefined;
  if (bwrap === undefined) return fallback(mode, network, "bubblewrap is not installed");

  let networkProblem: string | undefined;
  if (network !== "host") {
    const nsenter = findProgram("nsenter", `${path}:/usr/bin:/bin`);
    networkProblem = "nsenter, of the util-linux package, is not installed";
    if (nsenter !== undefined) {
      const tools = { bwrap, nsenter };
      networkProblem = await tried(`${nsenter} ${bwrap}`, () => whyNoNamespace(tools, network));
      if (networkProblem === undefined) return withOwnNetwork(tools, network);
    }
  }

  const problem = await tried(bwrap, () => whyUnusable(bwrap));
  if (problem !== undefined) return fallback(mode, network, problem);
  if (network === "none") throw refusal("--network none", `${networkProblem}`);
  return {
    kind: "bubblewrap",
    network: "host",
    warning:
      networkProblem &&
      `No network namespace: ${networkProblem}. The session shares this host's ports.`,
    create: (options) => bubblewrapSandbox(bwrap, options, undefined),
  };
}

export const DEFAULT_SANDBOX = "auto";

/**
 * The choice for a run's sessions. Its trial starts a Node process, so ask early and await it late: each trial is
 * made only once, and a refusal waits until then.
 */
export function chooseSandboxEarly(
  {
    sandbox = DEFAULT_SANDBOX,
    network = "isolated",
  }: { sandbox?: SandboxMode; network?: NetworkMode },
  env: NodeJS.ProcessEnv,
): Promise<SandboxChoice> {
  const choice = chooseSandbox(sandbox, toolchainEnvironment(env).PATH, network);
  choice.catch(() => undefined);
  return choice;
}
