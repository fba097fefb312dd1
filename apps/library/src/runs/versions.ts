/** Checks out and builds the versions of an agent that a run compares. The user's checkout is only read. */
import { randomBytes } from "node:crypto";
import { cpSync, existsSync, lstatSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError, sha256, stateHome } from "@dhelix-e2e/base";
import { type BuiltVersion, CHECKOUT, type RunRequest } from "@dhelix-e2e/core/run";
import { buildOnce } from "@dhelix-e2e/daemon/machine/builds";
import { git } from "@dhelix-e2e/sandbox";
import { isWithin, realPathOf } from "@dhelix-e2e/sandbox/workspace";
import type { BuildHooks } from "./build.ts";
import { requireOwnSources } from "./own-sources.ts";
import { type Subject, subjectOf } from "./subject.ts";
import { commitOf, Workbench } from "./workbench.ts";

const MAX_UNCOMMITTED_FILES = 20_000;
const KEY_FILE = /(^|\/)\.env(\.[^/]+)?$|\.env$/;

/** What differs from HEAD and is not ignored, apart from keys and what runs write. Git refreshes no index for this. */
async function uncommittedIn(repository: string, { out }: RunRequest): Promise<string[]> {
  const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=all"];
  const status = await git(repository, ["--no-optional-locks", "status", ...flags]);
  const written = [stateHome(), out ?? stateHome()].map((path) => realPathOf(resolve(path)));
  const paths = status
    .split("\0")
    .map((line) => line.slice("XY ".length))
    .filter((path) => path !== "" && !KEY_FILE.test(path))
    .filter((path) => !written.some((folder) => isWithin(folder, join(repository, path))));
  if (paths.length <= MAX_UNCOMMITTED_FILES) return paths;
  throw new InputError(
    `${repository} has over ${MAX_UNCOMMITTED_FILES} files that are neither committed nor ignored.`,
    "Add them to .gitignore.",
  );
}

function copyOver(paths: readonly string[], from: string, to: string): void {
  // A file or a link may have become a folder. Parents go first, so that nothing is removed through a link.
  for (const path of paths.toSorted()) rmSync(join(to, path), { recursive: true, force: true });
  for (const path of paths) {
    const source = resolve(from, path);
    const parent = dirname(source);
    const isInFolder = existsSync(`${parent}/`) && realpathSync(parent) === parent;
    if (!isInFolder || !lstatSync(source, { throwIfNoEntry: false })) continue;
    cpSync(source, join(to, path), { recursive: true, verbatimSymlinks: true });
  }
}

async function buildVersion(
  { repository, agentFile, build }: Subject,
  { ref, commit }: Pick<BuiltVersion, "ref" | "commit">,
  request: RunRequest,
  { signal, onBuild }: BuildHooks,
): Promise<string> {
  const uncommitted = ref === CHECKOUT ? await uncommittedIn(repository, request) : [];
  // A commit that has no agent file gets today's.
  const file = agentFile && existsSync(agentFile) && readFileSync(agentFile, "utf8");
  const once = uncommitted.length > 0 && randomBytes(8).toString("hex");
  const key = sha256(JSON.stringify([repository, commit, build, file, once])).slice(0, 16);
  async function fill(folder: string): Promise<void> {
    const bench = await Workbench.create(repository, folder);
    await bench.checkOut(commit);
    copyOver(uncommitted, repository, folder);
    if (build === undefined) return;
    onBuild?.(build, folder);
    const output = await bench.build(build, signal);
    const name = ref === CHECKOUT ? "The copy of your checkout" : ref;
    if (output !== undefined) throw new InputError(`${name} does not build.`, output);
    await requireOwnSources(name, folder, repository);
  }
  return realpathSync(await buildOnce(stateHome(), key, fill, signal));
}

/** A dry run builds nothing, and lets the checkout stand for every version. Throws InputError. */
export async function buildVersions(
  request: RunRequest,
  refs: readonly string[],
  hooks: BuildHooks,
): Promise<BuiltVersion[]> {
  const subject = await subjectOf(request);
  const { repository } = subject;
  // All are looked up before the first long build.
  const versions = await Promise.all(
    refs.map(async (ref) => ({
      ref,
      commit: await commitOf(repository, ref === CHECKOUT ? "HEAD" : ref),
    })),
  );
  const built: BuiltVersion[] = [];
  for (const version of versions) {
    const folder =
      request.dryRun && !hooks.buildsVersions
        ? repository
        : await buildVersion(subject, version, request, hooks);
    built.push({ ...version, folder, repository, request: subject.requestIn(folder) });
  }
  return built;
}
