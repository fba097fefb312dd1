import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { isWithin, outermost } from "../workspace/paths.ts";
import { CERTIFICATE_VARIABLES, TOOLCHAIN_VARIABLES } from "./environment.ts";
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

/** A host path keeps its name inside, unless that would put it in the workspace or HOME. */
export function pathInside(hostPath: string): string {
  const collides =
    isAbsolute(hostPath) &&
    [FIXED_FOLDERS.workspace, FIXED_FOLDERS.home].some((fixed) => isWithin(fixed, hostPath));
  return collides ? join("/host", hostPath) : hostPath;
}

/** In an image, the host's system folders would cover the image's own. */
export function pathInImage(hostPath: string): string {
  const isOfSystem =
    isAbsolute(hostPath) &&
    SYSTEM_FOLDERS.some((folder) => folder !== "/nix/store" && isWithin(folder, hostPath));
  return isOfSystem ? join("/host", hostPath) : pathInside(hostPath);
}

/** The installation that a `bin` folder belongs to, where it has one that is no folder of the user's data. */
export function installationOf(bin: string): string {
  const parent = dirname(bin);
  const hasLibraries = ["lib", "libexec", "packages", "pkg/tool"].some((name) =>
    existsSync(join(parent, name)),
  );
  const isUsersOwn = basename(parent) === ".local" || isWithin(parent, homedir());
  return basename(bin) === "bin" && hasLibraries && !isUsersOwn ? parent : bin;
}

export function toolchainPaths(environment: Record<string, string>): string[] {
  const bins = (environment.PATH ?? "").split(delimiter);
  const named = TOOLCHAIN_VARIABLES.flatMap((name) => environment[name] ?? []);
  return [...bins.map(installationOf), process.execPath, ...named, "/etc/resolv.conf"]
    .filter((path) => path.startsWith("/") && existsSync(path))
    .flatMap((path) => [path, realpathSync(path)])
    .filter((path) => !isWithin(path, homedir()) && path !== FIXED_FOLDERS.tmp);
}

/** Whether every sandbox shows it, as part of the system or of a toolchain. */
export function isHostFolderShown(path: string, environment: Record<string, string>): boolean {
  return [...SYSTEM_FOLDERS, ...toolchainPaths(environment)].some((shown) => isWithin(shown, path));
}

/** All that an image gets of the host besides the agent: Node, for the harness's own programs, and certificates. */
function guestPaths(environment: Record<string, string>): string[] {
  const installation = installationOf(dirname(process.execPath));
  const libraries = /^\/usr(\/local)?$/.test(installation) ? [] : [join(installation, "lib")];
  const certificates = CERTIFICATE_VARIABLES.flatMap((name) => environment[name] ?? []);
  return [process.execPath, ...libraries, ...certificates].filter(
    (path) => isAbsolute(path) && existsSync(path),
  );
}

/** Covers each hidden path at every place where a mount would show it. */
function masks(
  shown: readonly string[],
  hidden: readonly string[],
  inside: (hostPath: string) => string,
): { cover: string[]; seal: string[] } {
  const real = outermost(hidden.filter(existsSync).map((path) => realpathSync(path)));
  const cover: string[] = [];
  const seal: string[] = [];
  for (const mount of shown) {
    const source = realpathSync(mount);
    for (const path of real) {
      if (path === source || !isWithin(source, path)) continue;
      const target = inside(join(mount, path.slice(source.length)));
      const isFolder = statSync(path).isDirectory();
      cover.push(...(isFolder ? ["--tmpfs", target] : ["--ro-bind", "/dev/null", target]));
      if (isFolder) seal.push("--remount-ro", target);
    }
  }
  return { cover, seal };
}

/** The bubblewrap arguments that show the host's `paths`. The layers of installations go between the two lists. */
export function hostMounts(
  { environment, readable, hidden, image, installations = [] }: SandboxOptions,
  inside: (hostPath: string) => string,
): { paths: string[]; below: string[]; above: string[] } {
  const system = image ? [] : SYSTEM_FOLDERS.filter((path) => existsSync(path));
  const links = system.filter((path) => lstatSync(path).isSymbolicLink());
  const tools = image ? guestPaths(environment) : toolchainPaths(environment);
  const installed = installations.flatMap(({ root, reads }) => [root, ...reads]);
  const shown = outermost([...system, ...tools, ...installed, ...readable]).filter(
    (path) => !links.includes(path),
  );
  const secret = [...hidden, ...SYSTEM_SECRETS];
  const { cover, seal } = masks(shown, secret, inside);
  // What the agent is made of may itself lie in a hidden folder, such as a run's own.
  const uncovered = readable.filter((path) =>
    hidden.some((folder) => folder !== path && isWithin(folder, path)),
  );
  const readOnly = (path: string): string[] => ["--ro-bind", path, inside(path)];
  const again = masks(
    uncovered,
    secret.filter((path) => !uncovered.some((mount) => isWithin(path, mount))),
    inside,
  );
  const below = [
    ...links.map((path) => ["--symlink", readlinkSync(path), path]),
    ...shown.map(readOnly),
  ];
  // The folders that bubblewrap makes on its way to a mount are closed to other users.
  const reopened = uncovered.map((path) => ["--dir", dirname(inside(path)), ...readOnly(path)]);
  const above = [cover, ...reopened, again.cover, seal, again.seal];
  return { paths: shown, below: below.flat(), above: above.flat() };
}

/** The same, for a session's whole file system. */
export function mountArguments(options: SandboxOptions): { below: string[]; above: string[] } {
  const { folders, image } = options;
  const host = hostMounts(options, image ? pathInImage : pathInside);
  const below = [
    ["--proc", "/proc"],
    ["--dev", "/dev"],
    ["--bind", folders.tmp, FIXED_FOLDERS.tmp],
    host.below,
  ];
  const above = [
    host.above,
    ["--bind", folders.workspace, FIXED_FOLDERS.workspace],
    ["--bind", folders.home, FIXED_FOLDERS.home],
    image ? [] : ["--remount-ro", "/"],
  ];
  return { below: below.flat(), above: above.flat() };
}
