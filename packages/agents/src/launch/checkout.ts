import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { asObject, type JsonObject, parseJson } from "@dhelix-e2e/base";
import { decodeText } from "@dhelix-e2e/base/input";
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
  const { execa } = await import("execa");
  const git = async (...args: string[]): Promise<string> =>
    (await execa("git", args, { cwd: root, reject: false })).stdout ?? "";
  const [commit, changes, others] = await Promise.all([
    git("rev-parse", "HEAD"),
    git("diff", "HEAD", "--no-ext-diff", "--no-color", "--full-index"),
    // Runs write recordings and reports in a checkout, and those do not change the agent.
    git("ls-files", "-z", "--others", "--exclude-standard", "--", "src", "bin", "lib"),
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
