/** Runs a command in the sandbox that a session would get, to see whether it works there. */
import { type CommandResult, createFolders, runCommand } from "@dhelix-e2e/sandbox";
import { withTempFolder } from "@dhelix-e2e/sandbox/workspace";
import type { Confinement } from "./confinement.ts";
import { withHomeSettings } from "./with-caches.ts";

/** A run's sessions share a trial, and a daemon still notices when a tool breaks or is mended. */
const KEPT_MS = { success: 10 * 60_000, failure: 20_000 };

export interface Trial {
  /** Host paths in it are put as the sandbox sees them. */
  command: readonly string[];
  readable?: readonly string[];
  timeoutMs: number;
}

const results = new Map<string, Promise<CommandResult>>();

function runTrial(confinement: Confinement, trial: Trial): Promise<CommandResult> {
  const { command, readable, timeoutMs } = trial;
  return withTempFolder("trial", async (root) => {
    const sandbox = await withHomeSettings(confinement)(createFolders(root), readable);
    // Through a shell, which has exit codes of its own for a program that cannot be started.
    const words = ["/bin/sh", "-c", 'exec "$@"', "sh", ...command.map(sandbox.pathInside)];
    return runCommand(sandbox, { command: words }, timeoutMs).finally(() => sandbox.close());
  });
}

export function tryInside(confinement: Confinement, trial: Trial): Promise<CommandResult> {
  const key = JSON.stringify([confinement.identity, trial]);
  const known = results.get(key);
  if (known) return known;
  const result = runTrial(confinement, trial);
  results.set(key, result);
  const forget = (): boolean => results.delete(key);
  result.then(
    ({ code }) => setTimeout(forget, code === 0 ? KEPT_MS.success : KEPT_MS.failure).unref(),
    forget,
  );
  return result;
}

/**
 * What the shell or the dynamic loader says of a program that never began.
 * Takes "node: /lib/libc.so.6: version `GLIBC_2.38' not found"; leaves "unknown option --version".
 */
const LOADER_ERROR = /version `[\w.]+' not found|^bwrap: /m;

export function neverBegan({ code, output }: CommandResult): boolean {
  return code === 126 || code === 127 || (code !== 0 && LOADER_ERROR.test(output));
}
