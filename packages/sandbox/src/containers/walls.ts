/**
 * The namespaces of one container or build. The owner makes those for mounts, processes and the network. What runs
 * inside is in a user namespace below the owner's, so its root has power over its own files and processes only.
 */
import { NetworkNamespace } from "../confinement/namespace.ts";
import { type OwnMode, OwnNetwork } from "../confinement/network.ts";
import { HOLD, Holder, runHostTool, shell, tool } from "../host/host-tools.ts";
import { containerOwner, ID_COUNT, type Ids, type Owner, ROOT } from "../host/owner.ts";

/** Where a process runs. */
export interface Place {
  users: Holder;
  mounts: Holder;
}

const MAP_IDS = 'echo "$2" > /proc/$1/uid_map; echo "$2" > /proc/$1/gid_map';
/** As under Docker, any user may listen on any port. */
const FREE_PORTS = "echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start";
const FORBID_NAMESPACES =
  'for limit in /proc/sys/user/max_*_namespaces; do echo 0 > "$limit"; done';
/** What joining takes. The kernel drops them once the user namespace is joined. */
const POWERS_TO_JOIN = "+sys_admin,+sys_chroot,+sys_ptrace,+dac_override";

export class Walls {
  private readonly holders: Holder[] = [];
  private opened: OwnNetwork | undefined;

  private constructor(readonly owner: Owner) {}

  /** Gives `build` new walls, and takes them down if that fails. */
  static async raise<T>(build: (walls: Walls) => Promise<T>): Promise<T> {
    const walls = new Walls(await containerOwner());
    try {
      return await build(walls);
    } catch (error) {
      await walls.close();
      throw error;
    }
  }

  get network(): OwnNetwork {
    if (!this.opened) throw new Error("The container has no network yet.");
    return this.opened;
  }

  async openNetwork(mode: OwnMode): Promise<void> {
    const tools = { bwrap: tool("bwrap"), nsenter: tool("nsenter") };
    const namespace = await NetworkNamespace.take({ ...tools, owner: this.owner.entry });
    this.opened = new OwnNetwork(namespace, mode);
    await runHostTool([...this.opened.entry, ...shell(FREE_PORTS)]);
    await this.opened.update();
  }

  /** The owner runs the command. */
  async hold(command: readonly string[]): Promise<Holder> {
    const holder = await Holder.start([...this.owner.entry, ...command]);
    this.holders.push(holder);
    return holder;
  }

  /**
   * Starts the first process, whose end ends all others. Bubblewrap makes `mounts`, and then `script` runs with the
   * owner's powers. It must leave the host's /proc and programs in sight.
   */
  startInit(mounts: readonly string[], script: string, args: readonly string[]): Promise<Holder> {
    const namespaces = [
      "--unshare-pid",
      "--unshare-ipc",
      "--unshare-uts",
      "--hostname",
      "localhost",
    ];
    // No signal from inside reaches a first process, and the kernel reaps the children of one that ignores them.
    const wait = "read -r pid _ < /proc/self/stat; echo $pid; exec env --ignore-signal=CHLD cat";
    return this.hold([
      ...[tool("bwrap"), ...namespaces, "--as-pid-1", "--die-with-parent", "--cap-add", "ALL"],
      ...["--dev-bind", "/", "/", ...mounts],
      ...shell(`${script}\n${wait}`, ...args),
    ]);
  }

  /** A copy of the mounts of `init`, with the folders of `added` by their mount points, and `root` as its root. */
  newView(init: Holder, root: string, added: Record<string, string> = {}): Promise<Holder> {
    const script = `root=$1; shift
      while [ $# -gt 0 ]; do mount -n --bind "$2" "$root$1"; shift 2; done
      mount -n --rbind "$root" /
      ${HOLD}`;
    const copy = [tool("nsenter"), init.flag("mount"), tool("unshare"), "--mount"];
    return this.hold([...copy, ...shell(script, root, ...Object.entries(added).flat())]);
  }

  /** A user namespace with a container's ids. Root of `parent` may look into its processes, and not the reverse. */
  async newUsers(parent?: Holder): Promise<Holder> {
    const asParent = parent ? this.asRootOf(parent) : [];
    const users = await this.hold([...asParent, tool("unshare"), "--user", ...shell(HOLD)]);
    const first = parent ? 0 : this.owner.firstId;
    // No range may span two of the parent's, and an ordinary user's own id is a range by itself.
    const ranges = `0 ${first} 1\n1 ${first + 1} ${ID_COUNT - 1}`;
    await this.owner.run(...asParent, ...shell(MAP_IDS, `${users.pid}`, ranges));
    return users;
  }

  /** Holds for those below it too. In a namespace of its own, a process could remove the mount points of others. */
  async forbidNamespaces(users: Holder): Promise<void> {
    await this.owner.run(...this.asRootOf(users), ...shell(FORBID_NAMESPACES));
  }

  private asRootOf(users: Holder): string[] {
    return [tool("nsenter"), users.flag("user")];
  }

  /**
   * The words to put before a command, so that it runs inside. The ids change first: were it left to nsenter, a process
   * with the host's root id would be in sight of the container for a moment.
   */
  entry(init: Holder, place: Place, ids: Ids = ROOT, groups: readonly number[] = []): string[] {
    const outside = (id: number): string => `${this.owner.firstId + id}`;
    return [
      this.network.entry,
      [tool("setpriv"), "--reuid", outside(ids.uid), "--regid", outside(ids.gid)],
      ["--groups", [ids.gid, ...groups].map(outside).join(",")],
      ["--inh-caps", POWERS_TO_JOIN, "--ambient-caps", POWERS_TO_JOIN],
      [tool("nsenter"), "--preserve-credentials", place.users.flag("user")],
      [place.mounts.flag("mount"), init.flag("pid"), init.flag("ipc"), init.flag("uts"), "--"],
    ].flat();
  }

  /** Ends every process inside. */
  async close(): Promise<void> {
    await Promise.all(this.holders.splice(0).map((holder) => holder.release()));
    await this.opened?.close();
  }
}

/** Like `Promise.all`, but it waits for all even if one fails, so that nothing is made after the cleaning up. */
export async function allDone<T extends readonly unknown[] | []>(
  steps: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}
