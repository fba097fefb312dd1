/** Where the programs that a suite requires are installed, and what they write there. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { asList, asObject, asString, parseJson } from "@dhelix-e2e/base";
import { findProgram, type Installation, installationOf } from "@dhelix-e2e/sandbox";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";

/** Many programs share these. A tool that is installed here expects not to write to it. */
const SHARED = /^\/(usr(\/local)?)?(\/s?bin)?$|^\/(nix|snap)\//;

/**
 * Flutter's tool runs `pub get` in its own folder unless it sees every package that it was built from. Those lie in
 * the pub cache of whoever installed it.
 */
function flutterToolPackages(root: string): string[] {
  const config = join(root, "packages/flutter_tools/.dart_tool/package_config.json");
  if (!existsSync(config)) return [];
  return asList(asObject(parseJson(readFileSync(config, "utf8"))).packages)
    .map((entry) => new URL(asString(asObject(entry).rootUri), pathToFileURL(config)))
    .filter(({ protocol }) => protocol === "file:")
    .map((url) => join(fileURLToPath(url), "."))
    .filter((folder) => existsSync(join(folder, "pubspec.yaml")) && !isWithin(root, folder));
}

/** Its launcher writes stamps and takes locks in bin/cache on every call, and its tool fetches artifacts there. */
function flutterAt(root: string): Installation {
  const writes = [
    "bin/cache/artifacts/engine",
    "bin/cache/downloads",
    "bin/cache/pkg",
    "packages/flutter_tools/.dart_tool",
  ];
  return { root, writes, reads: flutterToolPackages(root) };
}

function installationFor(name: string, environment: NodeJS.ProcessEnv): Installation | undefined {
  const { PATH, PYENV_ROOT, RUSTUP_HOME } = environment;
  const found = findProgram(name, PATH);
  if (found === undefined) return undefined;
  const program = realpathSync(found);
  const bin = dirname(program);
  const has = (path: string): boolean => existsSync(join(bin, path));
  if (PYENV_ROOT && isWithin(PYENV_ROOT, found))
    return { root: PYENV_ROOT, writes: ["shims"], reads: [] };
  if (RUSTUP_HOME && has("rustup") && /^(cargo|rust)/.test(name)) {
    return { root: RUSTUP_HOME, writes: ["downloads", "tmp", "update-hashes"], reads: [program] };
  }
  const isFlutter = basename(bin) === "bin" && has("flutter") && (has("internal") || has("cache"));
  const installation = isFlutter
    ? flutterAt(dirname(bin))
    : { root: installationOf(bin), writes: [], reads: [] };
  // A folder of loose programs is no installation, but a link on PATH may lead there.
  if (installation.root === bin) return { root: program, writes: [], reads: [] };
  return installation;
}

/** Node is left out: nearly every suite requires it, and it writes nothing there. */
export function installationsOf(
  programs: readonly string[],
  environment: Record<string, string>,
): Installation[] {
  const found = programs
    .filter((name) => name !== "node")
    .flatMap((name) => installationFor(name, environment) ?? [])
    .filter(({ root }) => existsSync(root) && !SHARED.test(root) && !isWithin(root, homedir()))
    .map((one) => ({ ...one, root: realpathSync(one.root) }));
  return found.filter(
    ({ root }, at) =>
      !found.some(
        (other, before) => isWithin(other.root, root) && (other.root !== root || before < at),
      ),
  );
}
