import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { InputError } from "@dhelix-e2e/base/errors";
import { type RedisTarget, socketTarget } from "./redis-target.ts";

/** macOS allows 104 bytes for a socket's path, and Linux 108. */
const MAX_SOCKET_PATH = 100;

const shortHash = (text: string, length: number): string =>
  createHash("sha256").update(text).digest("hex").slice(0, length);

/** The same before the folder exists and after, by whatever link it is reached. */
function canonical(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(canonical(dirname(path)), basename(path));
}

/** Names a state folder on a host. A daemon goes by this name, and so does the place where a run was enqueued. */
export function machineName(home: string): string {
  return `${hostname().replace(/[^\w.-]/g, "-")}-${shortHash(canonical(home), 6)}`;
}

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
  readonly machine: string;

  constructor(
    readonly home: string,
    readonly shared: RedisTarget | undefined,
  ) {
    this.files = new DaemonFiles(
      join(home, "daemon", shared ? shortHash(shared.label, 8) : "private"),
    );
    this.machine = machineName(home);
  }

  get redis(): RedisTarget {
    return this.shared ?? socketTarget(this.files.socket("redis"));
  }
}
