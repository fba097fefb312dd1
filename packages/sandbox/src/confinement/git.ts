/** git, for the user's own repositories. */
import { InputError } from "@dhelix-e2e/base";
import { lastLines } from "./command.ts";

/** A git hook sets these, and they would lead every command back to the hook's repository. */
const OF_HOOK = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/;

export function outsideHook(more: Record<string, string>): Record<string, string> {
  const own = Object.entries(process.env).filter(([name]) => !OF_HOOK.test(name));
  return { ...(Object.fromEntries(own) as Record<string, string>), ...more };
}

/** Resolves to its output. Throws InputError, with `problem` and git's own words. */
export async function git(
  cwd: string,
  args: string[],
  problem = `git ${args[0]} failed.`,
  timeout?: number,
): Promise<string> {
  const { execa } = await import("execa");
  const env = outsideHook({ LC_ALL: "C", GIT_TERMINAL_PROMPT: "0" });
  const options = { cwd, env, timeout, extendEnv: false, stdin: "ignore", reject: false } as const;
  const { failed, stdout, stderr, shortMessage } = await execa("git", args, options);
  if (failed) throw new InputError(problem, lastLines(stderr || `${shortMessage}`));
  return stdout;
}
