import { InputError } from "@dhelix-e2e/fixtures/errors";
import { execa } from "execa";
import { bubblewrapSandbox, ISOLATION } from "./bubblewrap.ts";
import { findProgram } from "./environment.ts";
import type { Sandbox, SandboxKind, SandboxMode, SandboxOptions } from "./sandbox.ts";
import { unconfinedSandbox } from "./unconfined.ts";

export interface SandboxChoice {
  kind: SandboxKind;
  /** Why there is no wall around the agent, when there is none. */
  warning?: string;
  create(options: SandboxOptions): Sandbox;
}

const trials = new Map<string, Promise<string | undefined>>();

/** Containers and hardened kernels often have bubblewrap but forbid what it needs. */
function whyUnusable(bwrap: string): Promise<string | undefined> {
  const trial =
    trials.get(bwrap) ??
    execa(bwrap, [...ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":"], {
      reject: false,
    }).then(({ failed, stderr }) => (failed ? `bubblewrap cannot run here (${stderr})` : undefined));
  trials.set(bwrap, trial);
  return trial;
}

function fallback(reason: string): SandboxChoice {
  const warning = `No sandbox: ${reason}. The agent has its own HOME and a clean environment, but can reach your files.`;
  return { kind: "none", warning, create: unconfinedSandbox };
}

export async function chooseSandbox(mode: SandboxMode, path: string | undefined): Promise<SandboxChoice> {
  if (mode === "off") return fallback("it was switched off");
  const bwrap = process.platform === "linux" ? findProgram("bwrap", path) : undefined;
  const problem = bwrap === undefined ? "bubblewrap is not installed" : await whyUnusable(bwrap);
  if (bwrap !== undefined && problem === undefined) {
    return { kind: "bubblewrap", create: (options) => bubblewrapSandbox(bwrap, options) };
  }
  if (mode === "auto") return fallback(`${problem}`);
  const fix = "Install the bubblewrap package on Linux and allow user namespaces, or use --sandbox auto.";
  throw new InputError(`A sandbox is required, but ${problem}.`, fix);
}
