/** A task's container: one writable layer, one network and one set of processes, for a whole session. */
import { chmodSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { until } from "@dhelix-e2e/base";
import { lastLines, OutputTail, runCommand } from "../confinement/command.ts";
import { STEADY_ENVIRONMENT } from "../confinement/environment.ts";
import { findInImage } from "../confinement/image-root.ts";
import { proxyEnvironment } from "../confinement/network.ts";
import { ProcessSet } from "../confinement/process-set.ts";
import type { ConfinedProcess, Launch, NetworkMode, Sandbox } from "../confinement/sandbox.ts";
import type { Holder } from "../host/host-tools.ts";
import { ROOT } from "../host/owner.ts";
import { MAX_READ_BYTES } from "../workspace/files.ts";
import { type FrozenFiles, layDown } from "../workspace/frozen-files.ts";
import { statsOf, walk } from "../workspace/walk.ts";
import { type Account, accountOf, UnusableImage } from "./accounts.ts";
import type { BuiltImage } from "./build.ts";
import { GUEST_FOLDER, namedBundles, TRUST_HOST } from "./certificates.ts";
import { FileSystem, type FileSystemOptions } from "./file-system.ts";
import { endAllIn, quoted, spawnInside } from "./processes.ts";
import { ProgramWatch } from "./programs.ts";
import { allDone, type Place, Walls } from "./walls.ts";

export { UnusableImage };

export interface ContainerOptions extends FileSystemOptions {
  /** It always has ports of its own, so `host` is taken as `bridged`. */
  network: NetworkMode;
}

export interface Entrance {
  /** The agent's, unless it is given. */
  user?: string;
  /**
   * Folders of the host by their places inside, which are among `privateFolders`. No other process of the container can
   * reach them. Closing the sandbox ends all that it started, and gives the folders back to the harness.
   */
  mounts?: Record<string, string>;
  /** Leaves out the agent's settings and variables, so that a script of the task finds what Docker would give it. */
  isForTask?: boolean;
}

/** What a process leaves running lives on until the container is closed. */
export interface Container extends Sandbox {
  readonly programs: ProgramWatch;
  /** Copies files into a folder, which is made if it is missing. They belong to the agent's user. */
  put(files: FrozenFiles, folder: string): Promise<void>;
  /** Undefined unless it is a file of up to 32 MiB. The container's own programs read it, so they may lie. */
  read(path: string): Promise<Buffer | undefined>;
  /** Another sandbox with the same files, processes and network. Closing it leaves the container open. */
  enter(entrance: Entrance): Promise<Sandbox>;
}

const ENTRYPOINT_MS = 5000;
const IDLING = "dhelix-e2e-idling";
const CHORE_MS = 5 * 60_000;
const ROOT_ACCOUNT: Account = { ...ROOT, groups: [], name: "root", home: "/root" };

const COPY_IN = `
from=$1; to=$2; shift 2
if [ -d "$to" ]; then [ $# = 0 ] || { cd "$from"; cp -RPpf -- "$@" "$to/"; }
else mkdir -p "\${to%/*}/"; cp -RPp "$from" "$to"; fi`;

interface Parts {
  walls: Walls;
  files: FileSystem;
  init: Holder;
  /** Where the agent runs. */
  common: Place;
  /** Above the agent's, so that no process of the agent's can look into one that runs here. */
  privateUsers: Holder;
}

class RunningContainer implements Container {
  readonly kind = "bubblewrap";
  readonly host: Sandbox["host"];
  readonly inside: Sandbox["inside"];
  readonly proxyUrl: string | undefined;
  readonly hasNoNetwork: boolean;
  readonly pathInside: Sandbox["pathInside"];
  readonly programs: ProgramWatch;
  private readonly processes = new ProcessSet();
  private readonly entered = new Set<Sandbox>();
  /** When each file of the host's HOME was last copied inside. */
  private readonly copiedSettings = new Map<string, number>();
  private deliveries = 0;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly options: ContainerOptions,
    private readonly parts: Parts,
  ) {
    this.host = options.folders;
    this.inside = parts.files.inside;
    this.pathInside = parts.files.pathInside;
    this.proxyUrl = parts.walls.network.proxyUrl;
    this.hasNoNetwork = this.proxyUrl === undefined;
    const { PATH = "" } = this.variablesFor(ROOT_ACCOUNT, true);
    this.programs = new ProgramWatch(`/proc/${parts.init.pid}/root${parts.files.root}`, PATH);
  }

  private variablesFor(account: Account, isForTask: boolean): Record<string, string> {
    const { image, env, environment } = this.options;
    const own = { ...image.environment, ...env };
    const SHELL = findInImage(image, STEADY_ENVIRONMENT.SHELL)
      ? STEADY_ENVIRONMENT.SHELL
      : "/bin/sh";
    const isAgents = account.uid === this.parts.files.agent.uid;
    return {
      ...(!isForTask && { ...STEADY_ENVIRONMENT, SHELL, USER: account.name ?? "agent" }),
      // Otherwise the image's own store counts, to which a task may add.
      ...(namedBundles(environment).length > 0 && TRUST_HOST),
      ...own,
      ...(this.proxyUrl && proxyEnvironment(this.proxyUrl)),
      PATH: `${own.PATH}:${dirname(this.pathInside(process.execPath))}`,
      HOME: isAgents && !isForTask ? this.inside.home : (own.HOME ?? account.home ?? "/"),
    };
  }

  /** The command that copies what the harness has newly written in the host's HOME to the real one. */
  private settingsToCopy(): string | undefined {
    let isNew = false;
    for (const { kind, path, at } of walk(Buffer.from(this.host.home))) {
      const stats = statsOf(at);
      if (!stats || kind === "link" || this.copiedSettings.get(path) === stats.mtimeMs) continue;
      this.copiedSettings.set(path, stats.mtimeMs);
      chmodSync(at, stats.mode | (stats.mode & 0o100 ? 0o555 : 0o444));
      isNew = true;
    }
    if (!isNew) return undefined;
    chmodSync(this.host.home, statSync(this.host.home).mode | 0o555);
    return `cp -RPf ${GUEST_FOLDER}/home/. ${quoted(this.inside.home)}`;
  }

  private spawnAs(
    { account, place, isForTask }: { account: Account; place: Place; isForTask: boolean },
    processes: ProcessSet,
    launch: Launch,
  ): ConfinedProcess {
    const { walls, init, files } = this.parts;
    const needsSettings = !isForTask && account.uid === files.agent.uid;
    return spawnInside(processes, walls.entry(init, place, account, account.groups), {
      ...launch,
      env: { ...this.variablesFor(account, isForTask), ...launch.env },
      cwd: posix.resolve(this.inside.workspace, launch.cwd ?? "."),
      before: needsSettings ? this.settingsToCopy() : undefined,
    });
  }

  spawn(launch: Launch): ConfinedProcess {
    const { files, common } = this.parts;
    const who = { account: files.agent, place: common, isForTask: false };
    return this.spawnAs(who, this.processes, launch);
  }

  /** Runs the harness's own errands, as root. */
  private get errands(): Pick<Sandbox, "spawn"> {
    const who = { account: ROOT_ACCOUNT, place: this.parts.common, isForTask: true };
    return { spawn: (launch) => this.spawnAs(who, this.processes, launch) };
  }

  async put(files: FrozenFiles, folder: string): Promise<void> {
    const { walls, files: system } = this.parts;
    const name = `delivery-${this.deliveries++}`;
    const source = join(system.guestFolder, name);
    mkdirSync(source);
    try {
      layDown(files, source);
      const paths = [`${GUEST_FOLDER}/${name}`, posix.resolve(this.inside.workspace, folder)];
      const command = ["/bin/sh", "-ec", COPY_IN, "sh", ...paths, ...readdirSync(source)];
      await walls.owner.give(system.agent, source);
      const { code, output } = await runCommand(this.errands, { command, cwd: "/" }, CHORE_MS);
      if (code !== 0) throw new Error(`Files could not be put in ${folder}: ${lastLines(output)}`);
    } finally {
      await walls.owner.remove(source);
    }
  }

  async read(path: string): Promise<Buffer | undefined> {
    const file = posix.resolve(this.inside.workspace, path);
    const command = ["/bin/sh", "-c", '[ -f "$0" ] && exec cat "$0"', file];
    const child = this.errands.spawn({ command, cwd: "/" });
    const timer = setTimeout(child.kill, CHORE_MS);
    const chunks: Buffer[] = [];
    let bytes = 0;
    child.stdout.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_READ_BYTES) child.kill();
      else chunks.push(chunk);
    });
    const { code } = await child.exited;
    clearTimeout(timer);
    return code === 0 && bytes <= MAX_READ_BYTES ? Buffer.concat(chunks) : undefined;
  }

  /** The account may have been made since the image was. */
  private async accountNamed(user: string | undefined): Promise<Account> {
    if (user === undefined) return this.parts.files.agent;
    const [passwd, group] = await Promise.all([this.read("/etc/passwd"), this.read("/etc/group")]);
    return accountOf(user, `${passwd ?? ""}`, `${group ?? ""}`);
  }

  private async privatePlace(mounts: Record<string, string>, account: Account): Promise<Place> {
    const { walls, files, init, privateUsers } = this.parts;
    const added = Object.entries(mounts).map(([path, folder]) => {
      if (!this.options.privateFolders?.includes(path)) {
        throw new Error(`${path} is not among the container's private folders.`);
      }
      return [files.resolve(path), folder];
    });
    await walls.owner.give(account, ...Object.values(mounts));
    const view = await walls.newView(init, files.root, Object.fromEntries(added));
    return { users: privateUsers, mounts: view };
  }

  async enter({ user, mounts = {}, isForTask = false }: Entrance): Promise<Sandbox> {
    const { walls, common } = this.parts;
    const account = await this.accountNamed(user);
    const folders = Object.values(mounts);
    const place = folders.length > 0 ? await this.privatePlace(mounts, account) : common;
    const processes = new ProcessSet();
    let closing: Promise<void> | undefined;
    const close = async (): Promise<void> => {
      await processes.close();
      if (place !== common) {
        await endAllIn(place.mounts);
        await walls.owner.takeBack(...folders);
      }
      this.entered.delete(sandbox);
    };
    const { kind, host, inside, proxyUrl, hasNoNetwork, pathInside } = this;
    const sandbox: Sandbox = {
      ...{ kind, host, inside, proxyUrl, hasNoNetwork, pathInside },
      allowPort: (port, serve) => this.allowPort(port, serve),
      spawn: (launch) => this.spawnAs({ account, place, isForTask }, processes, launch),
      leaders: () => processes.leaders(),
      close() {
        closing ??= close();
        return closing;
      },
    };
    this.entered.add(sandbox);
    return sandbox;
  }

  allowPort: Sandbox["allowPort"] = (port, serve) =>
    this.parts.walls.network.allowPort(port, serve);

  /** With the first process, below which are all that were left running. */
  leaders(): number[] {
    const { init } = this.parts;
    const others = [...this.entered].flatMap((sandbox) => sandbox.leaders());
    return [...(init.isAlive ? [init.pid] : []), ...this.processes.leaders(), ...others];
  }

  close(): Promise<void> {
    this.closing ??= this.takeDown();
    return this.closing;
  }

  private async takeDown(): Promise<void> {
    const { walls, files, init } = this.parts;
    try {
      // The first process ends only once each nsenter has reaped its child, which one that is stopped cannot.
      const others = [...this.entered].map((one) => one.close());
      await allDone([init.release(), this.processes.close(), ...others]);
    } finally {
      await walls.close();
      await tidy(walls, files, this.host.workspace);
    }
  }
}

/**
 * An entry point may start services, and is given a command that idles. Nothing else runs until it has come to that
 * command, has ended, or seems to be a server itself.
 */
async function runEntrypoint(
  container: Container,
  { entrypoint, user, workdir }: BuiltImage,
): Promise<void> {
  if (entrypoint.length === 0) return;
  const sandbox = await container.enter({ user, isForTask: true });
  const command = [...entrypoint, "sh", "-c", `echo ${IDLING}; exec sleep infinity`];
  const child = sandbox.spawn({ command, cwd: workdir });
  const printed = new OutputTail(64 * 1024).follow(child.stdout);
  let hasEnded = false;
  child.exited.then(() => {
    hasEnded = true;
  });
  await until(ENTRYPOINT_MS, () => hasEnded || printed.text.includes(IDLING));
}

async function tidy({ owner }: Walls, files: FileSystem, workspace: string): Promise<void> {
  await allDone([owner.takeBack(workspace), owner.remove(files.folder)]);
}

/**
 * Fills the empty `folders.workspace` with the image's working folder, and mounts it there. What the harness writes in
 * `folders.home` is copied to the user's own home before the agent's next process. Throws UnusableImage, and InputError
 * where this user can have no container.
 */
export async function startContainer(options: ContainerOptions): Promise<Container> {
  const files = new FileSystem(options);
  return Walls.raise(async (walls) => {
    async function mountFiles(): Promise<{ init: Holder; mounts: Holder }> {
      const init = await files.mount(walls);
      return { init, mounts: await walls.newView(init, files.root) };
    }
    async function makeUsers(): Promise<{ privateUsers: Holder; users: Holder }> {
      const privateUsers = await walls.newUsers();
      const users = await walls.newUsers(privateUsers);
      await walls.forbidNamespaces(privateUsers);
      return { privateUsers, users };
    }
    try {
      const [{ init, mounts }, { privateUsers, users }] = await allDone([
        mountFiles(),
        makeUsers(),
        walls.openNetwork(options.network === "host" ? "bridged" : options.network),
      ]);
      const common = { users, mounts };
      const container = new RunningContainer(options, { walls, files, init, common, privateUsers });
      await runEntrypoint(container, options.image);
      return container;
    } catch (error) {
      await walls.close();
      await tidy(walls, files, options.folders.workspace);
      throw error;
    }
  });
}
