/** The files that `--watch` looks at, and which of them have changed. */
import { execFile } from "node:child_process";
import { type FSWatcher, fstatSync, readdirSync, type Stats, statSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { InputError, orNothing, unique } from "@dhelix-e2e/base";
import { outsideHook } from "@dhelix-e2e/sandbox";
import { isWithin, repositoryAround } from "@dhelix-e2e/sandbox/workspace";

const MAX_FILES = 100_000;
/** What editors keep beside a file that is open. */
const SCRATCH = /(?:\.sw[a-p]x?|~)$|\/\.#[^/]*$/;

/** By path, a text that differs whenever the file has been written. */
type Stamps = Map<string, string>;

const statOf = (path: string): Stats | undefined => orNothing(() => statSync(path));

async function namesInGit(folder: string): Promise<string[] | undefined> {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const options = { cwd: folder, env: outsideHook({}), maxBuffer: 2 ** 28 };
  const listed = await promisify(execFile)("git", args, options).catch(() => undefined);
  const names = listed?.stdout.split("\0").filter((name) => name !== "" && name !== "./");
  // A folder that git ignores as a whole is watched all the same, since the user named it.
  return names?.length ? names : undefined;
}

/** Where git has no say, hidden folders and installed packages are left out. */
function namesOnDisk(folder: string): string[] {
  const entries = orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries
    .filter((entry) => !entry.isDirectory() || !/^(\.|node_modules$|__pycache__$)/.test(entry.name))
    .map(({ name }) => name);
}

/** Where this process's output goes, which may be a file among the sources. */
function isOwnOutput({ dev, ino }: Stats, outputs: readonly (Stats | undefined)[]): boolean {
  return outputs.some((one) => one?.ino === ino && one.dev === dev);
}

export class Sources {
  private readonly roots = new Map<string, Stamps>();
  private readonly watchers = new Map<string, FSWatcher | undefined>();
  private readonly outputs = [1, 2].map((fd) => orNothing(() => fstatSync(fd)));
  private last: Promise<unknown> = Promise.resolve();

  /** `onHint` hears that something may have changed. It can miss a change, so `changes` must also be polled. */
  constructor(
    private readonly excluded: readonly string[],
    private readonly onHint: () => void,
  ) {}

  /** Files or folders, which need not exist. What they hold now is no change. Throws InputError. */
  add(paths: readonly string[]): Promise<void> {
    return this.inTurn(async () => {
      for (const root of paths) {
        if (!this.roots.has(root)) this.roots.set(root, await this.scan(root));
      }
    });
  }

  /** Since the last call. Throws InputError. */
  changes(): Promise<{ path: string; isNew: boolean }[]> {
    return this.inTurn(async () => {
      const changed = new Map<string, boolean>();
      for (const [root, before] of this.roots) {
        const now = await this.scan(root);
        this.roots.set(root, now);
        for (const path of unique([...before.keys(), ...now.keys()])) {
          if (before.get(path) !== now.get(path)) changed.set(path, !before.has(path));
        }
      }
      return [...changed].map(([path, isNew]) => ({ path, isNew }));
    });
  }

  async close(): Promise<void> {
    await this.last;
    for (const watcher of this.watchers.values()) watcher?.close();
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result.catch(() => undefined);
    return result;
  }

  private async scan(root: string): Promise<Stamps> {
    const stamps: Stamps = new Map();
    const excluded = this.excluded.filter((folder) => !isWithin(folder, root));
    const visited = new Set<string>();
    const paths = [root];
    for (const path of paths) {
      const isExcluded = excluded.some((one) => path === one || path.startsWith(`${one}/`));
      const stats = isExcluded || SCRATCH.test(path) ? undefined : statOf(path);
      if (!stats || isOwnOutput(stats, this.outputs)) continue;
      if (!stats.isDirectory()) {
        stamps.set(path, `${stats.size} ${stats.ctimeMs} ${stats.ino}`);
        this.listenTo(dirname(path));
        continue;
      }
      // git lists a submodule as a folder. Links may lead in a circle.
      const identity = `${stats.dev} ${stats.ino}`;
      if (visited.has(identity) || (path !== root && path.endsWith("/node_modules"))) continue;
      visited.add(identity);
      const inGit = repositoryAround(path) && (await namesInGit(path));
      for (const name of inGit || namesOnDisk(path)) paths.push(join(path, name));
      if (paths.length > MAX_FILES) {
        throw new InputError(
          `${root} holds more than ${MAX_FILES} files to watch.`,
          "Keep the agent in a git repository that ignores what is built or installed.",
        );
      }
    }
    return stamps;
  }

  private listenTo(folder: string): void {
    if (this.watchers.has(folder)) return;
    const watcher = orNothing(() => watch(folder, this.onHint));
    watcher?.on("error", () => undefined);
    this.watchers.set(folder, watcher);
  }
}
