import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { git } from "@dhelix-e2e/sandbox";
import { withTempFolder } from "@dhelix-e2e/sandbox/workspace";
import { buildAgent } from "./build.ts";

/** The top of the repository that holds `path`, which need not exist before a build. */
export function repositoryOf(path: string): Promise<string> {
  if (!existsSync(path) || !statSync(path).isDirectory()) return repositoryOf(dirname(path));
  const problem = `${path} is in no git repository, so the agent has no other versions.`;
  return git(path, ["rev-parse", "--show-toplevel"], problem);
}

export function commitOf(repository: string, ref: string): Promise<string> {
  const args = ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`];
  return git(repository, args, `${repository} has no commit ${ref}.`);
}

export type Mark = "good" | "bad" | "skip";

/**
 * A checkout of its own, for one version or for `git bisect` to move about in. It is a clone that borrows the repository's objects, since a linked
 * worktree would leave an entry in the user's `.git` if this process were killed, and would run their hooks.
 */
export class Workbench {
  private constructor(
    private readonly repository: string,
    readonly dir: string,
  ) {}

  /** `dir` must be empty. */
  static async create(repository: string, dir: string): Promise<Workbench> {
    await git(dir, ["clone", "--quiet", "--shared", "--no-checkout", repository, "."]);
    return new Workbench(repository, dir);
  }

  static during<T>(repository: string, work: (bench: Workbench) => Promise<T>): Promise<T> {
    return withTempFolder("bisect", async (dir) => work(await Workbench.create(repository, dir)));
  }

  /** Ignored files stay, so that installed packages and build caches serve the next commit. */
  async checkOut(commit: string): Promise<void> {
    await git(this.dir, ["checkout", "--quiet", "--force", "--detach", commit]);
    await git(this.dir, ["clean", "--quiet", "--force", "-d"]);
  }

  /** Resolves to the end of the output of a build that failed. */
  build(command: string, signal?: AbortSignal): Promise<string | undefined> {
    return buildAgent(command, { folder: this.dir, checkout: this.repository, signal });
  }

  subjectOf(commit: string): Promise<string> {
    return git(this.dir, ["log", "-1", "--format=%s", commit]);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await git(this.dir, ["rev-list", "-1", older, "--not", newer])) === "";
  }

  /** Has each commit that git chooses marked. Resolves to those that may be the first bad one, the newest first. */
  async search(
    good: string,
    bad: string,
    markOf: (commit: string) => Promise<Mark>,
  ): Promise<string[]> {
    await git(this.dir, ["bisect", "start", "--no-checkout", bad, good]);
    const tried = new Set([good, bad]);
    const left = ["rev-list", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*"];
    while (true) {
      const suspects = (await git(this.dir, left)).split("\n");
      if (suspects.every((commit) => tried.has(commit))) return suspects;
      const chosen = await git(this.dir, ["rev-parse", "BISECT_HEAD"]);
      if (tried.has(chosen)) throw new Error(`git bisect offered ${chosen} twice.`);
      tried.add(chosen);
      const mark = await markOf(chosen);
      // Its exit code also reports how the search stands, which is read from the refs instead.
      await git(this.dir, ["bisect", mark, chosen]).catch(() => undefined);
    }
  }
}
