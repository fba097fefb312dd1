import { execFile } from "node:child_process";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { FrozenFiles } from "../workspace/frozen-files.ts";
import { freezeFolder, layDown } from "../workspace/frozen-files.ts";
import { findProgram } from "./environment.ts";
import type { Folders } from "./sandbox.ts";

const GIT_CONFIG =
  "[user]\n\tname = dhelix-e2e\n\temail = dhelix-e2e@example.invalid\n[init]\n\tdefaultBranch = main\n" +
  // Flutter asks git about its own installation, which may be another user's.
  "[safe]\n\tdirectory = *\n";

/** Makes an empty HOME, temp folder and workspace below `root`. */
export function createFolders(root: string): Folders {
  const folders = {
    workspace: join(root, "workspace"),
    home: join(root, "home"),
    tmp: join(root, "tmp"),
  };
  for (const folder of Object.values(folders)) mkdirSync(folder, { recursive: true });
  writeFileSync(join(folders.home, ".gitconfig"), GIT_CONFIG);
  return folders;
}

/** What `git init` makes, for each git and file system. Copying it saves every later session a process. */
const emptyRepositories = new Map<string, FrozenFiles>();
const GIT_FOLDERS = ["objects/info", "objects/pack", "refs/heads", "refs/tags"];

/** The last time that the harness writes in a workspace. */
export async function initWorkspace(
  { workspace, home }: Folders,
  files: FrozenFiles,
  path: string | undefined,
): Promise<void> {
  const git = findProgram("git", path);
  if (git === undefined) {
    throw new Error("git is not on PATH, and every workspace is a repository. Install git.");
  }
  const repository = join(workspace, ".git");
  const key = `${git} ${statSync(workspace).dev}`;
  const empty = emptyRepositories.get(key);
  if (empty) {
    for (const folder of GIT_FOLDERS) mkdirSync(join(repository, folder), { recursive: true });
    layDown(empty, repository);
  } else {
    const env = { HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
    await promisify(execFile)(git, ["init", "--quiet", "--template="], { cwd: workspace, env });
    emptyRepositories.set(key, freezeFolder(repository));
  }
  layDown(files, workspace);
}
