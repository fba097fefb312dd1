import { existsSync, lstatSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "@dhelix-e2e/base/errors";
import { canonical, type Identity, identityOf, shortHash } from "./identity.ts";
import { type RedisTarget, socketTarget } from "./redis-target.ts";

/** macOS allows 104 bytes for a socket's path, and Linux 108. */
const MAX_SOCKET_PATH = 100;

/** The files of one daemon. A state folder has one daemon for its private Redis, and one for each shared Redis. */
export class DaemonFiles {
  readonly log: string;
  readonly schedules: string;
  readonly redisData: string;
  private readonly sockets: string;

  constructor(readonly dir: string) {
    this.log = join(dir, "daemon.log");
    this.schedules = join(dir, "schedules");
    this.redisData = join(dir, "redis");
    const real = canonical(dir);
    const fits = Buffer.byteLength(join(real, "control.sock")) <= MAX_SOCKET_PATH;
    // Not the temp folder of the environment: every shell must come to the same path.
    this.sockets = fits ? real : `/tmp/dhelix-e2e-${process.getuid?.()}-${shortHash(real, 12)}`;
  }

  static all(home: string): DaemonFiles[] {
    const root = join(home, "daemon");
    return (existsSync(root) ? readdirSync(root) : []).map(
      (name) => new DaemonFiles(join(root, name)),
    );
  }

  /** The folder of the sockets, when it is not the daemon's own. */
  get spareSocketDir(): string | undefined {
    return this.sockets === canonical(this.dir) ? undefined : this.sockets;
  }

  /** Keys cross these sockets, so their folder must be the user's alone. */
  socket(name: "control" | "redis"): string {
    const stats = lstatSync(this.sockets, { throwIfNoEntry: false });
    if (
      stats &&
      (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0)
    ) {
      throw new InputError(
        `${this.sockets} holds the daemon's sockets, but is not a folder that only you can use.`,
        "Remove it or give it mode 700, or set DHELIX_E2E_HOME to another folder.",
      );
    }
    return join(this.sockets, `${name}.sock`);
  }

  create(): void {
    for (const dir of [this.dir, this.sockets]) mkdirSync(dir, { recursive: true, mode: 0o700 });
  }
}

/** Where a command acts: a state folder, and the Redis that goes with it. */
export class Site {
  readonly files: DaemonFiles;
  private stored: Identity | undefined;

  constructor(
    readonly home: string,
    readonly shared: RedisTarget | undefined,
  ) {
    this.files = new DaemonFiles(
      join(home, "daemon", shared ? shortHash(shared.label, 8) : "private"),
    );
  }

  /** The name of its daemon, and the origin of the runs that are enqueued here. */
  get machine(): string {
    return this.identity.name;
  }

  get formerNames(): string[] {
    return this.identity.formerNames;
  }

  /** Whether a run of this Redis was enqueued here. No other machine reaches the private one. */
  isOriginOf({ origin }: { origin: string }): boolean {
    return !this.shared || origin === this.machine || this.formerNames.includes(origin);
  }

  /** Asked for only when needed, so that a command which only reads stores nothing. */
  private get identity(): Identity {
    this.stored ??= identityOf(this.home);
    return this.stored;
  }

  get redis(): RedisTarget {
    return this.shared ?? socketTarget(this.files.socket("redis"));
  }
}
