import { randomBytes } from "node:crypto";
import { existsSync, linkSync, lstatSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { codeOf, InputError, sha256, writeAtomically } from "@dhelix-e2e/base";
import { RunStore, readRunFile } from "@dhelix-e2e/core/run";
import { realPathOf } from "@dhelix-e2e/sandbox/workspace";
import { namesIn } from "./folders.ts";
import { REDIS_URL_VARIABLE, type RedisTarget, socketTarget } from "./redis-target.ts";

/**
 * What a state folder goes by on a Redis. It is chosen once and stored, since a host's name changes with its network,
 * and two containers may have the same.
 */
interface Identity {
  formatVersion: number;
  name: string;
  /** Runs that were queued under these names are its own too. */
  formerNames: string[];
}

const textOf = (path: string): string => (existsSync(path) ? readFileSync(path, "utf8") : "");

/** A state folder that is copied, or that several systems mount, has an identity for each place. */
function identityFile(home: string): string {
  const place = `${textOf("/etc/machine-id")} ${realPathOf(home)}`;
  return join(home, "machines", `${sha256(place).slice(0, 12)}.json`);
}

/** Before names were stored, they were the host's name and a hash of the folder. These are the ones that it used. */
function unstoredNames(home: string, host: string): string[] {
  const suffix = `-${sha256(realPathOf(home)).slice(0, 6)}`;
  const daemons = join(home, "daemon");
  const logged = namesIn(daemons)
    .map((name) => textOf(join(daemons, name, "daemon.log")))
    .flatMap((log) => log.match(/(?<="worker":")[\w.-]+/g) ?? []);
  // Another origin may be that of another machine's run, which a worker also stores.
  const own = host + suffix;
  const store = new RunStore(home);
  const placements = store.ids().map((id) => textOf(join(store.runDir(id), "queue.json")));
  const origins = placements.some((text) => text.includes(`"origin":"${own}"`)) ? [own] : [];
  return [...new Set([...origins, ...logged])].filter((name) => name.endsWith(suffix));
}

function chooseIdentity(home: string): Identity {
  const host = hostname().replace(/[^\w.-]/g, "-");
  const used = unstoredNames(home, host);
  // Keeping the name keeps a daemon that still runs under it, and a schedule's overdue firing.
  const [name = `${host}-${randomBytes(4).toString("hex")}`, ...formerNames] = used;
  return { formatVersion: 1, name, formerNames };
}

/** Of several commands that ask first at the same time, one chooses and all get its choice. */
function identityOf(home: string): Identity {
  const path = identityFile(home);
  if (!existsSync(path)) {
    const draft = `${path}.${process.pid}.tmp`;
    try {
      writeAtomically(draft, JSON.stringify(chooseIdentity(home)), { durable: true });
      linkSync(draft, path);
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return readRunFile(path);
}

/** macOS allows 104 bytes for a socket's path, and Linux 108. */
const MAX_SOCKET_PATH = 100;

/** The files of one daemon. A state folder has one daemon for its private Redis, and one for each shared Redis. */
export class DaemonFiles {
  readonly log: string;
  readonly schedules: string;
  /** The firings of its schedules that are not over. */
  readonly nights: string;
  readonly redisData: string;
  /** The daemon's own folder, unless that path is too long for a socket. */
  private readonly sockets: string;

  constructor(readonly dir: string) {
    this.log = join(dir, "daemon.log");
    this.schedules = join(dir, "schedules");
    this.nights = join(dir, "nights");
    this.redisData = join(dir, "redis");
    const real = realPathOf(dir);
    const fits = Buffer.byteLength(join(real, "control.sock")) <= MAX_SOCKET_PATH;
    // Not the temp folder of the environment: every shell must come to the same path.
    this.sockets = fits
      ? real
      : `/tmp/dhelix-e2e-${process.getuid?.()}-${sha256(real).slice(0, 12)}`;
  }

  static all(home: string): DaemonFiles[] {
    const root = join(home, "daemon");
    return namesIn(root).map((name) => new DaemonFiles(join(root, name)));
  }

  /** Keys cross these sockets, so their folder must be the user's alone. */
  socket(name: "control" | "redis"): string {
    const stats = lstatSync(this.sockets, { throwIfNoEntry: false });
    const isPrivate =
      stats?.isDirectory() && stats.uid === process.getuid?.() && !(stats.mode & 0o077);
    if (stats && !isPrivate) {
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

  removeSpareSocketDir(): void {
    if (this.sockets === realPathOf(this.dir)) return;
    rmSync(this.sockets, { recursive: true, force: true });
  }
}

/** Where a command acts: a state folder, and the Redis that goes with it. */
export class Site {
  readonly files: DaemonFiles;
  readonly store: RunStore;
  private stored: Identity | undefined;

  constructor(
    readonly home: string,
    readonly shared: RedisTarget | undefined,
  ) {
    const name = shared ? sha256(shared.label).slice(0, 8) : "private";
    this.files = new DaemonFiles(join(home, "daemon", name));
    this.store = new RunStore(home);
  }

  /** The name of its daemon, and the origin of the runs that are enqueued here. */
  get machine(): string {
    return this.identity.name;
  }

  /** That name, and its former ones. */
  get names(): string[] {
    return [this.machine, ...this.identity.formerNames];
  }

  /** Whether a run of this Redis was enqueued here. No other machine reaches the private one. */
  isOriginOf({ origin }: { origin: string }): boolean {
    return !this.shared || this.names.includes(origin);
  }

  /** Asked for only when needed, so that a command which only reads stores nothing. */
  private get identity(): Identity {
    this.stored ??= identityOf(this.home);
    return this.stored;
  }

  /** For a command that is to act here. The URL is no argument, because anyone can read a command line. */
  get environment(): NodeJS.ProcessEnv {
    const url = this.shared?.url ?? "";
    return { ...process.env, DHELIX_E2E_HOME: this.home, [REDIS_URL_VARIABLE]: url };
  }

  get redis(): RedisTarget {
    return this.shared ?? socketTarget(this.files.socket("redis"));
  }
}
