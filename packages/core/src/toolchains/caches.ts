/** The shared caches. Each is made whole in a folder of its own, then renamed into place and never changed. */
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { sha256 } from "@dhelix-e2e/base";
import {
  createFolders,
  type Folders,
  lastLines,
  runCommand,
  type Sandbox,
} from "@dhelix-e2e/sandbox";
import { type FrozenFiles, layDown, removeTree } from "@dhelix-e2e/sandbox/workspace";
import { CACHE_KINDS, type CacheKind } from "../domain/components.ts";
import type { Suite } from "../domain/suite.ts";
import type { Confinement } from "./confinement.ts";
import { harvest } from "./layers.ts";
import { solutionOf } from "./solution.ts";

const LAYOUT_VERSION = "v1";
const WARM_TIMEOUT_MS = 20 * 60_000;
const STAGING = "warming-";
const MANIFEST =
  /(^|\/)(pom\.xml|package(-lock)?\.json|pubspec\.(yaml|lock)|go\.(mod|sum)|Cargo\.(toml|lock)|pyproject\.toml|requirements[^/]*\.txt)$|\.gradle(\.kts)?$|\.versions\.toml$/;

export interface Cache {
  kind: CacheKind;
  /** Exists once the cache is warm. */
  folder: string;
  run: string;
  dir: string;
  files: FrozenFiles;
  /** Programs that warming needs and this machine lacks. */
  missing: string[];
}

export function cacheHome(env: NodeJS.ProcessEnv): string {
  if (env.DHELIX_E2E_CACHE) return resolve(env.DHELIX_E2E_CACHE);
  return join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "dhelix-e2e");
}

interface Machine extends Pick<Confinement, "locate" | "image"> {
  home: string;
  /** Gradle, npm and pub file their downloads by address. */
  addresses: Partial<Record<CacheKind, string>>;
}

/** A cache is named after all that decides its content, so a changed dependency or tool gets a new one. */
export function cachesOf(suite: Suite, { home, locate, image, addresses }: Machine): Cache[] {
  return CACHE_KINDS.flatMap((kind) => {
    const recipe = suite.warm?.[kind];
    if (recipe === undefined) return [];
    const { run, component = "" } = recipe;
    const { dir = ".", requires } = suite.components?.[component] ?? { requires: suite.requires };
    const files = solutionOf(suite);
    const programs = requires.map((name) => locate(name));
    const inputs = [
      [run, dir, addresses[kind]],
      programs.map((program) => (image ? `${image}${program}` : program)),
      Object.entries(files).filter(([name]) => MANIFEST.test(name)),
    ];
    const key = sha256(JSON.stringify(inputs)).slice(0, 16);
    const folder = join(home, LAYOUT_VERSION, `${kind}-${key}`);
    const missing = requires.filter((_, at) => programs[at] === undefined);
    return { kind, folder, run, dir, files, missing };
  });
}

async function removeAbandoned(parent: string): Promise<void> {
  for (const name of (await readdir(parent)).filter((entry) => entry.startsWith(STAGING))) {
    const stats = await stat(join(parent, name)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > 3 * WARM_TIMEOUT_MS) {
      await removeTree(join(parent, name));
    }
  }
}

/** Runs the recipe in an empty HOME and publishes what it downloaded. Throws, publishing nothing, if it fails. */
export async function warm(
  { kind, folder, run, dir, files }: Cache,
  createSandbox: (folders: Folders) => Promise<Sandbox>,
  signal: AbortSignal,
): Promise<void> {
  const parent = resolve(folder, "..");
  await mkdir(parent, { recursive: true });
  await removeAbandoned(parent);
  const staging = await mkdtemp(join(parent, STAGING));
  let sandbox: Sandbox | undefined;
  const close = async (): Promise<void> => sandbox?.close();
  signal.addEventListener("abort", close);
  try {
    const folders = createFolders(staging);
    layDown(files, folders.workspace);
    sandbox = await createSandbox(folders);
    signal.throwIfAborted();
    const command = ["/bin/sh", "-c", run];
    const result = await runCommand(sandbox, { command, cwd: dir }, WARM_TIMEOUT_MS);
    await close();
    signal.throwIfAborted();
    if (result.code !== 0) {
      throw new Error(`\`${run.trim()}\` ${result.description}:\n${lastLines(result.output)}`);
    }
    const made = join(staging, "cache");
    if ((await harvest(kind, folders.home, made)) === 0) {
      throw new Error(`\`${run.trim()}\` downloaded nothing.`);
    }
    await rename(made, folder).catch((error: unknown) => {
      const anotherProcessWon = existsSync(folder);
      if (!anotherProcessWon) throw error;
    });
  } finally {
    signal.removeEventListener("abort", close);
    await close();
    await removeTree(staging);
  }
}
