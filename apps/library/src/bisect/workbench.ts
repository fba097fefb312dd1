import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import { lastLines, OutputTail, ProcessSet } from "@dhelix-e2e/sandbox";
import { removeTree } from "@dhelix-e2e/sandbox/workspace";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
/** A git hook sets these, and they would lead every command back to the user's checkout. */
const REPOSITORY_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

interface Finished {
  ok: boolean;
  stdout: string;
  stderr: string;
}

function environmentWith(more: Record<string, string>): Record<string, string> {
  const env = { ...process.env, ...more } as Record<string, string>;
  for (const name of REPOSITORY_VARIABLES) delete env[name];
  return env;
}

function tryGit(cwd: string, args: string[]): Promise<Finished> {
  return new Promise((resolve) => {
    const options = { cwd, env: environmentWith({ LC_ALL: "C" }), maxBuffer: MAX_OUTPUT_BYTES };
    const child = execFile("git", args, options, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr: stderr || (error?.message ?? "") }),
    );
    child.stdin?.end();
  });
}

async function git(
  cwd: string,
  args: string[],
  problem = `git ${args[0]} failed.`,
): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(cwd, args);
  if (!ok) throw new InputError(problem, lastLines(stderr));
  return stdout.trimEnd();
}

/** The top of the repository that holds `path`, which need not exist before a build. */
export function repositoryOf(path: string): Promise<string> {
  if (!existsSync(path) || !statSync(path).isDirectory()) return repositoryOf(dirname(path));
  return git(
    path,
    ["rev-parse", "--show-toplevel"],
    `${path} is in no git repository, so there is nothing to bisect.`,
  );
}

export function commitOf(repository: string, ref: string): Promise<string> {
  const args = ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`];
  return git(repository, args, `${repository} has no commit ${ref}.`);
}

export type Mark = "good" | "bad" | "skip";

/**
 * A checkout for `git bisect` to move about in. It is a clone that borrows the repository's objects, since a linked
 * worktree would leave an entry in the user's `.git` if this process were killed, and would run their hooks.
 */
export class Workbench {
  private constructor(
    private readonly repository: string,
    readonly dir: string,
  ) {}

  static async open(repository: string): Promise<Workbench> {
    const bench = new Workbench(
      repository,
      realpathSync(mkdtempSync(join(tmpdir(), "dhelix-e2e-bisect-"))),
    );
    await git(bench.dir, ["clone", "--quiet", "--shared", "--no-checkout", repository, "."]).catch(
      async (error: unknown) => {
        await bench.close();
        throw error;
      },
    );
    return bench;
  }

  close(): Promise<void> {
    return removeTree(this.dir);
  }

  /** Ignored files stay, so that installed packages and build caches serve the next commit. */
  async checkOut(commit: string): Promise<void> {
    await git(this.dir, ["checkout", "--quiet", "--force", "--detach", commit]);
    await git(this.dir, ["clean", "--quiet", "--force", "-d"]);
  }

  /** Resolves to the end of the output of a build that failed. Its process group ends with it, or with this process. */
  async build(command: string, signal: AbortSignal): Promise<string | undefined> {
    signal.throwIfAborted();
    const child = new ProcessSet().spawn({
      command: ["/bin/sh", "-c", command],
      cwd: this.dir,
      env: environmentWith({ DHELIX_E2E_CHECKOUT: this.repository }),
      watchdog: true,
    });
    const output = new OutputTail();
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => output.push(text));
    }
    signal.addEventListener("abort", child.kill);
    const { code, description } = await child.exited;
    signal.removeEventListener("abort", child.kill);
    signal.throwIfAborted();
    return code === 0 ? undefined : lastLines(output.text) || `It ${description}.`;
  }

  subjectOf(commit: string): Promise<string> {
    return git(this.dir, ["log", "-1", "--format=%s", commit]);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await tryGit(this.dir, ["merge-base", "--is-ancestor", older, newer])).ok;
  }

  /** Tells git of a commit. Its exit code also reports how the search stands, which `suspects` and `next` read instead. */
  async mark(mark: Mark, commit: string): Promise<void> {
    await tryGit(this.dir, ["bisect", mark, commit]);
  }

  async start(good: string, bad: string): Promise<void> {
    await git(this.dir, ["bisect", "start", "--no-checkout", bad, good]);
  }

  /** The commit that git would test next. */
  next(): Promise<string> {
    return git(this.dir, ["rev-parse", "BISECT_HEAD"]);
  }

  /** The commits that may still be the first bad one, the newest first. */
  async suspects(): Promise<string[]> {
    return (
      await git(this.dir, ["rev-list", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*"])
    ).split("\n");
  }
}
