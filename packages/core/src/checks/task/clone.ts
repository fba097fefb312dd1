import { shellLine } from "@dhelix-e2e/base";
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import type { CheckContext } from "../kit/check.ts";

const SOURCE_FILE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|c|cc|cpp|h|hpp|cs|rb|php|swift|m|dart|vue|svelte|exs?|erl|hs|ml|clj|lua|pl|r|jl|zig|sh|sql)$/i;

export const isSourceFile = (path: string): boolean => SOURCE_FILE.test(path);

/** Where the agent was to clone a repository, and the commit that it was to check out. */
export const cloneFields = { clone: workspacePath, revision: nonEmptyText };

export interface Clone {
  /** Undefined when the folder is no repository. */
  head: string | undefined;
  /** The files of the wanted revision, so that none which the agent added counts. */
  files: string[];
}

/** A clone's settings can run programs, so git reads it only in a sandbox. */
export function inspectClone(
  { clone, revision }: { clone: string; revision: string },
  context: CheckContext,
): Promise<Clone> {
  return context.shared(`clone ${clone} ${revision}`, () =>
    context.withScratch(async ({ shell }) => {
      const git = async (...args: string[]): Promise<string | undefined> => {
        const words = ["git", "--no-replace-objects", `--git-dir=${clone}/.git`, ...args];
        const { code, stdout } = await shell(shellLine(words));
        return code === 0 ? stdout : undefined;
      };
      const head = await git("rev-parse", "--verify", "HEAD");
      const tree = await git("ls-tree", "-rz", "--name-only", "--full-tree", revision);
      return { head: head?.trim(), files: tree?.split("\0").filter(Boolean) ?? [] };
    }),
  );
}
