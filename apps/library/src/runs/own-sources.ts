/** A version whose build links to the user's sources would run those, and every version would seem the same. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { InputError, orNothing } from "@dhelix-e2e/base";
import { git } from "@dhelix-e2e/sandbox";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";

/** The files that git tracks, and the folders that hold them. */
async function sourcesOf(repository: string): Promise<Set<string>> {
  const sources = new Set([repository]);
  for (const file of (await git(repository, ["ls-files", "-z"])).split("\0")) {
    for (let path = join(repository, file); !sources.has(path); path = dirname(path)) {
      sources.add(path);
    }
  }
  return sources;
}

function* linksIn(folder: string): Generator<string> {
  for (const entry of orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) yield path;
    else if (entry.isDirectory()) yield* linksIn(path);
  }
}

/** Links to what git does not track are followed, since `node_modules` links to a workspace's packages. Throws InputError. */
export async function requireOwnSources(
  name: string,
  copy: string,
  repository: string,
): Promise<void> {
  const sources = await sourcesOf(repository);
  const own = realpathSync(copy);
  const folders = new Set([own]);
  for (const folder of folders) {
    for (const link of linksIn(folder)) {
      const target = orNothing(() => realpathSync(link));
      if (target === undefined || isWithin(own, target) || !isWithin(repository, target)) continue;
      if (sources.has(target)) {
        const from = relative(folder === own ? own : repository, link);
        throw new InputError(
          `${name} would run the sources in your checkout, since ${from} leads to ${target}.`,
          'Have --build install the packages, or copy them with their relative links: cp -a "$DHELIX_E2E_CHECKOUT/node_modules" .',
        );
      }
      if (statSync(target).isDirectory()) folders.add(target);
    }
  }
}
