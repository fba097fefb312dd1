import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { asObject, type JsonObject, parseJson } from "@dhelix-e2e/fixtures/json";
import { execa } from "execa";

export function packageJsonIn(folder: string): JsonObject {
  const path = join(folder, "package.json");
  return existsSync(path) ? asObject(parseJson(readFileSync(path, "utf8"))) : {};
}

/** The nearest folder at or above `start` that holds a named package. */
export function packageRootOf(start: string): string | undefined {
  if (packageJsonIn(start).name) return start;
  return dirname(start) === start ? undefined : packageRootOf(dirname(start));
}

/** The package's version and, for a git checkout, its commit and a hash of uncommitted changes. */
export async function checkoutVersion(root: string): Promise<string> {
  const version = String(packageJsonIn(root).version ?? "unknown");
  if (!existsSync(join(root, ".git"))) return version;
  const git = async (...args: string[]): Promise<string> =>
    (await execa("git", args, { cwd: root, reject: false })).stdout ?? "";
  const [commit, changes] = await Promise.all([
    git("rev-parse", "--short", "HEAD"),
    git("diff", "HEAD", "--no-ext-diff"),
  ]);
  const dirty = changes && `.dirty-${createHash("sha256").update(changes).digest("hex").slice(0, 8)}`;
  return commit ? `${version}+${commit}${dirty}` : version;
}
