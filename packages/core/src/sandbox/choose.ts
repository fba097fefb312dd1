import { InputError } from "@dhelix-e2e/base/errors";
import { execa } from "execa";
import { bubblewrapSandbox, ISOLATION } from "./bubblewrap.ts";
import { findProgram } from "./environment.ts";
import type { NetworkMode, Sandbox, SandboxKind, SandboxMode, SandboxOptions } from "./sandbox.ts";
import { unconfinedSandbox } from "./unconfined.ts";

export interface SandboxChoice {
  kind: SandboxKind;
  /** What can be had, which is `host` where `isolated` cannot. */
  network: NetworkMode;
  /** Says which protection is missing, when one is. */
  warning?: string;
  create(options: SandboxOptions): Promise<Sandbox>;
}

const trials = new Map<string, Promise<string | undefined>>();

/** Containers and hardened kernels often have bubblewrap but forbid what it needs. */
function whyUnusable(bwrap: string, ...extra: string[]): Promise<string | undefined> {
  const args = [
    ...ISOLATION,
    ...extra,
    "--ro-bind",
    "/",
    "/",
    "--proc",
    "/proc",
    "--dev",
    "/dev",
    "/bin/sh",
    "-c",
    ":",
  ];
  const key = [bwrap, ...extra].join();
  const trial =
    trials.get(key) ??
    execa(bwrap, args, { reject: false }).then(({ failed, stderr }) =>
      failed ? `bubblewrap cannot run here (${stderr})` : undefined,
    );
  trials.set(key, trial);
  return trial;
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
  const problem = await whyUnusable(bwrap);
  if (problem !== undefined) return fallback(mode, network, problem);

  const choice: SandboxChoice = {
    kind: "bubblewrap",
    network,
    create: (options) => bubblewrapSandbox(bwrap, options),
  };
  const networkProblem = network === "host" ? undefined : await whyUnusable(bwrap, "--unshare-net");
  if (networkProblem === undefined) return choice;
  if (network === "none") throw refusal("--network none", networkProblem);
  return {
    ...choice,
    network: "host",
    warning: `No network namespace: ${networkProblem}. The session shares this host's ports.`,
  };
}
