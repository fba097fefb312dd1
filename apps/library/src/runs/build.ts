import { lastLines, OutputTail, outsideHook, ProcessSet } from "@dhelix-e2e/sandbox";

interface BuildOptions {
  /** Where the command runs. */
  folder: string;
  /** The user's own checkout, when `folder` is a copy of it. The command finds it in `DHELIX_E2E_CHECKOUT`. */
  checkout?: string;
  /** Aborting ends the build, which then rejects. */
  signal?: AbortSignal;
}

/**
 * Runs the user's shell command as they would: unconfined, with their variables. Resolves to the end of its output if
 * it failed. Its process group ends with it, or with this process.
 */
export async function buildAgent(
  command: string,
  { folder, checkout = folder, signal }: BuildOptions,
): Promise<string | undefined> {
  signal?.throwIfAborted();
  const child = new ProcessSet().spawn({
    command: ["/bin/sh", "-c", command],
    cwd: folder,
    env: outsideHook({ DHELIX_E2E_CHECKOUT: checkout }),
    watchdog: true,
  });
  const output = new OutputTail().follow(child.stdout, child.stderr);
  signal?.addEventListener("abort", child.kill);
  const { code, description } = await child.exited;
  signal?.removeEventListener("abort", child.kill);
  signal?.throwIfAborted();
  return code === 0 ? undefined : lastLines(output.text) || `It ${description}.`;
}
