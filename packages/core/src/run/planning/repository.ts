import { existsSync } from "node:fs";
import { mkdtemp, readFile, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@dhelix-e2e/base";
import { git as runGit } from "@dhelix-e2e/sandbox";
import { removeTree } from "@dhelix-e2e/sandbox/workspace";

const GIT_TIMEOUT_MS = 60_000;
const MAX_BUNDLE_MIB = 32;
const FULL_COMMIT = /^[0-9a-f]{40}$/;
const HINT =
  "Give --repo the folder or https URL of a git repository, and #REF after it for a branch, tag or commit.";

interface Repository {
  /** As the user named it, without the ref. */
  location: string;
  revision: string;
  /** A local repository travels as a bundle of that revision, so the agent never sees the user's folder. */
  local?: { bundle: Buffer; files: string[] };
}

const git = (cwd: string, args: string[]): Promise<string> =>
  runGit(cwd, args, `The repository cannot be read. ${HINT}`, GIT_TIMEOUT_MS);

async function bundleOf(folder: string, revision: string): Promise<Buffer> {
  if ((await git(folder, ["rev-parse", "--is-shallow-repository"])) === "true") {
    throw new InputError(
      `${folder} is a shallow clone.`,
      "Run `git fetch --unshallow` there, or give its URL.",
    );
  }
  const scratch = await mkdtemp(join(tmpdir(), "dhelix-e2e-repo-"));
  try {
    await git(scratch, ["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]);
    await git(scratch, ["fetch", "--quiet", "--no-tags", folder, `${revision}:refs/heads/main`]);
    await git(scratch, ["bundle", "create", "--quiet", "bundle", "HEAD", "main"]);
    const path = join(scratch, "bundle");
    if ((await stat(path)).size <= MAX_BUNDLE_MIB * 1024 * 1024) return await readFile(path);
    throw new InputError(
      `The history of ${folder} is over ${MAX_BUNDLE_MIB} MiB.`,
      "Give its URL instead.",
    );
  } finally {
    await removeTree(scratch);
  }
}

async function remoteRevision(url: string, ref: string, cwd: string): Promise<string> {
  const { username, password, search } = new URL(url);
  if (username || password || search) {
    throw new InputError(
      "The --repo URL may hold a credential, which the agent would get.",
      "Clone it, and give the folder.",
    );
  }
  if (FULL_COMMIT.test(ref)) return ref;
  const lines = (await git(cwd, ["ls-remote", url, ref, `${ref}^{}`]))
    .split("\n")
    .map((line) => line.split("\t"));
  const commits = new Map(lines.map(([commit, name]) => [name, commit]));
  const names = [`${ref}^{}`, ref, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`];
  const revision = names.map((name) => commits.get(name)).find(Boolean);
  if (revision) return revision;
  throw new InputError(
    `${url} has no branch or tag named ${ref}.`,
    "A commit must be given in full.",
  );
}

/** Pins `LOCATION[#REF]` to one commit. Throws InputError. */
export async function resolveRepository(given: string, cwd: string): Promise<Repository> {
  const parts = existsSync(resolve(cwd, given)) ? null : /^(.+)#([^#-][^#]*)$/.exec(given);
  const [, location = given, ref = "HEAD"] = parts ?? [];
  if (/^(https?|git):\/\//.test(location) && URL.canParse(location)) {
    return { location, revision: await remoteRevision(location, ref, cwd) };
  }
  const folder = location.startsWith("file:///") ? fileURLToPath(location) : resolve(cwd, location);
  if (!existsSync(join(folder, ".git")) && !existsSync(join(folder, "HEAD"))) {
    throw new InputError(`There is no git repository at ${location}.`, HINT);
  }
  const revision = await git(folder, ["rev-parse", "--verify", `${ref}^{commit}`]);
  const files = (await git(folder, ["ls-tree", "-rz", "--name-only", revision])).split("\0");
  return { location, revision, local: { bundle: await bundleOf(folder, revision), files } };
}
