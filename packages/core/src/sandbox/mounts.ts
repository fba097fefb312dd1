import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { isWithin } from "../workspace/paths.ts";
import { TOOLCHAIN_VARIABLES } from "./environment.ts";
import type { Folders, SandboxOptions } from "./sandbox.ts";

export const FIXED_FOLDERS: Folders = { workspace: "/workspace", home: "/home/agent", tmp: "/tmp" };

const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store"];
const SYSTEM_SECRETS = [
  "/etc/shadow",
  "/etc/shadow-",
  "/etc/gshadow",
  "/etc/gshadow-",
  "/etc/ssh",
  "/etc/ssl/private",
];
const ENV_FILE = /^\.env(\..+)?$|\.env$/;
const ENV_SEARCH_DEPTH = 4;

/** A host path keeps its name inside, unless that would put it in the workspace or HOME. */
export function pathInside(hostPath: string): string {
  const collides = [FIXED_FOLDERS.workspace, FIXED_FOLDERS.home].some((fixed) =>
    isWithin(fixed, hostPath),
  );
  return collides ? join("/host", hostPath) : hostPath;
}

/** The installation that a `bin` folder belongs to, where it has one that is no folder of the user's data. */
export function installationOf(bin: string): string {
  const parent = dirname(bin);
  const hasLibraries = ["lib", "libexec", "packages"].some((name) =>
    existsSync(join(parent, name)),
  );
  return basename(bin) === "bin" &&
    hasLibraries &&
    basename(parent) !== ".local" &&
    !isWithin(parent, homedir())
    ? parent
    : bin;
}

function toolchainPaths(environment: Record<string, string>): string[] {
  const bins = (environment.PATH ?? "").split(delimiter);
  const named = TOOLCHAIN_VARIABLES.flatMap((name) => environment[name] ?? []);
  return [...bins.map(installationOf), process.execPath, ...named, "/etc/resolv.conf"]
    .filter((path) => path.startsWith("/") && existsSync(path))
    .flatMap((path) => [path, realpathSync(path)])
    .filter((path) => !isWithin(path, homedir()) && path !== FIXED_FOLDERS.tmp);
}

function outermost(paths: readonly string[]): string[] {
  const unique = [...new Set(paths)];
  return unique.filter((path) => !unique.some((other) => other !== path && isWithin(other, path)));
}

function envFilesIn(folder: string, depth: number): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return ENV_FILE.test(entry.name) ? [path] : [];
      return depth > 0 && entry.name !== "node_modules" && entry.name !== ".git"
        ? envFilesIn(path, depth - 1)
        : [];
    });
  } catch {
    return [];
  }
}

/** Covers each hidden path at every place where a mount would show it. */
function masks(
  shown: readonly string[],
  hidden: readonly string[],
): { cover: string[]; seal: string[] } {
  const real = outermost(
    hidden.filter((path) => existsSync(path)).map((path) => realpathSync(path)),
  );
  const [cover, seal]: [string[], string[]] = [[], []];
  for (const mount of shown) {
    const source = realpathSync(mount);
    for (const path of real.filter(
      (candidate) => candidate !== source && isWithin(source, candidate),
    )) {
      const target = pathInside(join(mount, path.slice(source.length)));
      const isFolder = statSync(path).isDirectory();
      cover.push(...(isFolder ? ["--tmpfs", target] : ["--ro-bind", "/dev/null", target]));
      if (isFolder) seal.push("--remount-ro", target);
    }
  }
  return { cover, seal };
}

/** The bubblewrap arguments that build a session's file system, starting from nothing. */
export function mountArguments({
  folders,
  environment,
  readable,
  hidden,
}: SandboxOptions): string[] {
  const system = SYSTEM_FOLDERS.filter((path) => existsSync(path));
  const links = system.filter((path) => lstatSync(path).isSymbolicLink());
  const shown = outermost([...system, ...toolchainPaths(environment), ...readable]).filter(
    (path) => !links.includes(path),
  );
  const secret = [
    ...hidden,
    ...SYSTEM_SECRETS,
    ...readable.flatMap((path) => envFilesIn(path, ENV_SEARCH_DEPTH)),
  ];
  const { cover, seal } = masks(shown, secret);
  // What the agent is made of may itself lie in a hidden folder, such as a run's own.
  const uncovered = readable.filter((path) =>
    hidden.some((folder) => folder !== path && isWithin(folder, path)),
  );
  const readOnly = (path: string): string[] => ["--ro-bind", path, pathInside(path)];
  const again = masks(
    uncovered,
    secret.filter((path) => !uncovered.some((mount) => isWithin(path, mount))),
  );
  return [
    "--proc",
    "/proc",
    "--dev",
    "/dev",
    "--bind",
    folders.tmp,
    FIXED_FOLDERS.tmp,
    ...links.flatMap((path) => ["--symlink", readlinkSync(path), path]),
    ...shown.flatMap(readOnly),
    ...cover,
    ...uncovered.flatMap(readOnly),
    ...again.cover,
    ...seal,
    ...again.seal,
    "--bind",
    folders.workspace,
    FIXED_FOLDERS.workspace,
    "--bind",
    folders.home,
    FIXED_FOLDERS.home,
    "--remount-ro",
    "/",
  ];
}
