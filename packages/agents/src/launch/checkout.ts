/** The version of a checkout, and what its build was made from. The version names the source, and it is the build that runs. */

import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { asList, asObject, asString, type JsonObject, parseJson } from "@dhelix-e2e/base";
import { decodeText } from "@dhelix-e2e/base/input";
import type { AgentInstall } from "@dhelix-e2e/core";
import { git } from "@dhelix-e2e/sandbox";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";

const MAX_HASHED_BYTES = 4 * 1024 * 1024;

export function packageJsonIn(folder: string): JsonObject {
  const path = join(folder, "package.json");
  return existsSync(path) ? asObject(parseJson(decodeText(readFileSync(path)))) : {};
}

/** The nearest folder at or above `start` that holds a named package. HOME is none: an agent could read all of it. */
export function packageRootOf(start: string): string | undefined {
  if (isWithin(start, homedir())) return undefined;
  return packageJsonIn(start).name ? start : packageRootOf(dirname(start));
}

/** Where a checkout's `node_modules` really is, when it is a link to somewhere else. */
export function linkedModules(root: string): string[] {
  const modules = join(root, "node_modules");
  return existsSync(modules) && !isWithin(root, realpathSync(modules))
    ? [realpathSync(modules)]
    : [];
}

/** The package's version and, for a git checkout, its commit and a hash of uncommitted changes and new files. */
export async function checkoutVersion(root: string): Promise<string> {
  const version = String(packageJsonIn(root).version ?? "unknown");
  if (!existsSync(join(root, ".git"))) return version;
  const ask = (...args: string[]): Promise<string> => git(root, args).catch(() => "");
  const [commit, changes, others] = await Promise.all([
    ask("rev-parse", "HEAD"),
    ask("diff", "HEAD", "--no-ext-diff", "--no-color", "--full-index"),
    // Runs write recordings and reports in a checkout, and those do not change the agent.
    ask("ls-files", "-z", "--others", "--exclude-standard", "--", "src", "bin", "lib"),
  ]);
  const hash = createHash("sha256").update(changes).update(others);
  for (const path of others.split("\0").map((name) => join(root, name))) {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) {
      hash.update(stats.size > MAX_HASHED_BYTES ? `${stats.size}` : readFileSync(path));
    }
  }
  const dirty = changes || others ? `.dirty-${hash.digest("hex").slice(0, 8)}` : "";
  return /^[0-9a-f]+$/.test(commit) ? `${version}+${commit.slice(0, 7)}${dirty}` : version;
}

/** What steers a build, beside its sources. */
const SETTINGS = /^(package|tsconfig.*)\.json$|\.config\.\w+$/;

export interface Build {
  version: string;
  hash: string;
  /** A source that is no longer what was built. */
  outdated?: string;
}

function filesIn(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return readdirSync(path, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

/** Of a file or a folder, wherever it lies. */
export function hashOfBuild(path: string): string {
  const hash = createHash("sha256");
  for (const file of filesIn(path)) hash.update(relative(path, file)).update(readFileSync(file));
  return hash.digest("hex").slice(0, 8);
}

/** Of the files that an agent file's command names through `{dir}`. */
export function hashOfCommand({ command, settings }: AgentInstall): string {
  return command
    .filter((word) => word.startsWith(`${asString(settings?.dir)}/`))
    .filter((path) => existsSync(path) && statSync(path).isFile())
    .map(hashOfBuild)
    .join("");
}

/** By path, the text that each source had, as the build's source maps recorded it. */
function builtSources(built: readonly string[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const file of built.filter((path) => path.endsWith(".map"))) {
    const map = asObject(parseJson(readFileSync(file, "utf8")));
    const contents = asList(map.sourcesContent);
    for (const [at, source] of asList(map.sources).entries()) {
      const path = resolve(dirname(file), asString(map.sourceRoot), asString(source));
      if (typeof contents[at] === "string") texts.set(path, contents[at]);
    }
  }
  return texts;
}

const changedAt = (path: string): number => statSync(path).mtimeMs;

/**
 * A build gets the checkout's version only if its source maps agree with `src`, and nothing that they leave out is
 * newer. Any other goes by its own hash. Times alone never make it outdated, since a copy or a cache changes them.
 */
export async function examineBuild(root: string, output: string): Promise<Build> {
  const hash = hashOfBuild(output);
  const built = filesIn(output);
  const src = join(root, "src");
  const mapped = new Map([...builtSources(built)].filter(([path]) => isWithin(src, path)));
  const [outdated] =
    [...mapped].find(([path, text]) => !existsSync(path) || readFileSync(path, "utf8") !== text) ??
    [];
  const settings = readdirSync(root).filter((name) => SETTINGS.test(name));
  const inputs = [src, ...settings.map((name) => join(root, name))].flatMap(filesIn);
  const builtAt = Math.max(...built.map(changedAt));
  const isProven =
    mapped.size > 0 &&
    outdated === undefined &&
    inputs.every((path) => mapped.has(path) || changedAt(path) <= builtAt);
  const version = isProven
    ? await checkoutVersion(root)
    : `${packageJsonIn(root).version ?? "unknown"}+build-${hash}`;
  return { version, hash, outdated: outdated && relative(root, outdated) };
}

/** Whether git ignores `path`, as it does what a build writes. Installed packages are no build. */
export async function isBuilt(path: string): Promise<boolean> {
  if (!existsSync(path) || /\/(node_modules|\.?venv)\//.test(path)) return false;
  const folder = statSync(path).isDirectory() ? path : dirname(path);
  return Boolean(await git(folder, ["check-ignore", path]).catch(() => ""));
}
