/**
 * Who sets containers up and owns their files. Root does so as itself, and gives them ids that no account has. An
 * ordinary user does so as the root of a user namespace, which has the user's own id and those of /etc/subuid.
 */
import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { InputError, messageOf, orNothing } from "@dhelix-e2e/base";
import { HOLD, Holder, runHostTool, shell, tool } from "./host-tools.ts";

export const ID_COUNT = 65_536;
/** Near the end of the range that systemd leaves to containers, and far above what useradd hands out. */
const FIRST_ID_FOR_ROOT = 0x6e2e_0000;

/** As a container counts them. */
export interface Ids {
  uid: number;
  gid: number;
}

export const ROOT: Ids = { uid: 0, gid: 0 };

export class Owner {
  /** What a container's id 0 is to the owner. */
  readonly firstId: number;

  constructor(private readonly namespace?: Holder) {
    this.firstId = namespace ? 0 : FIRST_ID_FOR_ROOT;
  }

  get isRoot(): boolean {
    return this.namespace === undefined;
  }

  get isAlive(): boolean {
    return this.namespace?.isAlive ?? true;
  }

  /** The words to put before a command, so that the owner runs it. */
  get entry(): string[] {
    if (!this.namespace) return [];
    return [tool("nsenter"), this.namespace.flag("user"), "--preserve-credentials"];
  }

  run(...command: string[]): Promise<string> {
    return runHostTool([...this.entry, ...command]);
  }

  /** As chown takes them. */
  nameOf({ uid, gid }: Ids): string {
    return `+${this.firstId + uid}:+${this.firstId + gid}`;
  }

  async give(ids: Ids, ...folders: string[]): Promise<void> {
    await this.run("chown", "-hR", this.nameOf(ids), "--", ...folders);
  }

  /** Makes them the harness's own. The kernel drops a file's setuid bit and capabilities when its owner is set. */
  async takeBack(...folders: string[]): Promise<void> {
    await this.run("chown", "-hR", "+0:+0", "--", ...folders);
  }

  async remove(folder: string): Promise<void> {
    await this.run("rm", "-rf", "--one-file-system", "--", folder);
  }
}

/** The first id of a range that is large enough. Throws InputError. */
function subordinateIds(file: string): string {
  const uid = `${process.getuid?.()}`;
  const name = orNothing(() => userInfo().username) ?? uid;
  const lines = (orNothing(() => readFileSync(file, "utf8")) ?? "").split("\n");
  for (const [user, first = "", count] of lines.map((line) => line.trim().split(":"))) {
    if ((user === name || user === uid) && Number(count) >= ID_COUNT - 1) return first;
  }
  throw new InputError(
    `A container needs ${ID_COUNT} user and group ids of its own, and ${file} gives ${name} no such range.`,
    `Add a free one, as with \`sudo usermod --add-subuids 200000-265535 --add-subgids 200000-265535 ${name}\`, or run as root.`,
  );
}

async function ordinaryOwner(): Promise<Owner> {
  const maps = [
    { first: subordinateIds("/etc/subuid"), program: tool("newuidmap"), own: process.getuid?.() },
    { first: subordinateIds("/etc/subgid"), program: tool("newgidmap"), own: process.getgid?.() },
  ];
  const unshare = tool("unshare");
  let holder: Holder | undefined;
  try {
    holder = await Holder.start([unshare, "--user", ...shell(HOLD)]);
    for (const { program, own, first } of maps) {
      const ranges = ["0", `${own}`, "1", "1", first, `${ID_COUNT - 1}`];
      await runHostTool([program, `${holder.pid}`, ...ranges]);
    }
    return new Owner(holder);
  } catch (error) {
    await holder?.release();
    throw new InputError(
      `A container needs a user namespace, and this user cannot make one (${messageOf(error)}).`,
      "Allow user namespaces on this machine, or run as root.",
    );
  }
}

let shared: Promise<Owner> | undefined;

/** Throws InputError where this user can own no container. */
export async function containerOwner(): Promise<Owner> {
  if (process.getuid?.() === 0) return new Owner();
  const stillGood = (owner: Owner): Owner | Promise<Owner> =>
    owner.isAlive ? owner : ordinaryOwner();
  shared = shared?.then(stillGood, ordinaryOwner) ?? ordinaryOwner();
  return shared;
}
