import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import {
  InputError,
  identify,
  isAlive,
  livingProcessIn,
  NoAnswer,
  type ProcessIdentity,
  until,
  within,
  writeAtomically,
} from "@dhelix-e2e/base";
import { findProgram } from "@dhelix-e2e/sandbox";
import { endProcess, launchDetached } from "../machine/processes.ts";
import { hasNoRoom } from "../machine/reserve.ts";
import type { DaemonFiles } from "../machine/site.ts";
import { copyData, cutLog, removeData } from "./damaged-data.ts";

const PING_MS = 1000;
const START_MS = 10_000;
const STOP_MS = 3000;

export function findRedisServer(): string {
  const program =
    findProgram("redis-server", process.env.PATH) ?? findProgram("valkey-server", process.env.PATH);
  if (program !== undefined) return program;
  throw new InputError(
    "The queue needs Redis, and neither redis-server nor valkey-server is on PATH.",
    "Install one (`apt install redis-server`, `dnf install valkey` or `brew install redis`), or name a running one with --redis URL. `dhelix-e2e run` needs no Redis.",
  );
}

/** The Redis that a daemon keeps for itself. It outlives a killed daemon, and the next one adopts it. */
export class PrivateRedis {
  readonly log: string;
  private readonly processFile: string;

  constructor(private readonly files: DaemonFiles) {
    this.log = join(files.redisData, "redis.log");
    this.processFile = join(files.redisData, "process.json");
  }

  process(): ProcessIdentity | undefined {
    return livingProcessIn(this.processFile);
  }

  async ping(): Promise<"up" | "loading" | "down" | "frozen"> {
    const socket = connect(this.files.socket("redis"));
    socket.write("PING\r\n");
    try {
      const [reply] = await within(PING_MS, once(socket, "data"));
      return String(reply).startsWith("-LOADING") ? "loading" : "up";
    } catch (error) {
      return error instanceof NoAnswer ? "frozen" : "down";
    } finally {
      socket.destroy();
    }
  }

  async requireNotFrozen(): Promise<void> {
    if ((await this.ping()) !== "frozen") return;
    throw new InputError(
      `The private Redis (process ${this.process()?.pid}) does not answer.`,
      "Run `dhelix-e2e daemon stop`, then try again; no queued run is lost. `dhelix-e2e run` needs no Redis.",
    );
  }

  /**
   * Starts it unless it runs, and then returns undefined. Files that it cannot load are copied, and cut back to what
   * it can. Only the holder of the daemon's lock may call this.
   */
  async ensure(): Promise<{ damagedCopy?: string } | undefined> {
    if (this.process() || (await this.ping()) !== "down") return undefined;
    const { redisData } = this.files;
    mkdirSync(redisData, { recursive: true, mode: 0o700 });
    const failure = await this.start(redisData);
    if (failure === undefined) return {};
    if (hasNoRoom(redisData)) throw this.didNotStart(failure);
    // The files are to blame only if it starts without them.
    await this.requireStartsEmpty();
    const damagedCopy = join(redisData, `damaged-${new Date().toISOString().replaceAll(":", "")}`);
    copyData(redisData, damagedCopy);
    cutLog(findRedisServer(), redisData);
    if ((await this.start(redisData)) === undefined) return { damagedCopy };
    removeData(redisData);
    const lastFailure = await this.start(redisData);
    if (lastFailure === undefined) return { damagedCopy };
    throw this.didNotStart(lastFailure);
  }

  private async requireStartsEmpty(): Promise<void> {
    const empty = mkdtempSync(join(this.files.redisData, "trial-"));
    try {
      const failure = await this.start(empty);
      if (failure !== undefined) throw this.didNotStart(failure);
    } finally {
      await this.stop();
      rmSync(empty, { recursive: true, force: true });
    }
  }

  private didNotStart(why: string): InputError {
    return new InputError(`The private Redis did not start: ${why}`, `Its log is ${this.log}.`);
  }

  /** Starts it on the data in `dir`. Resolves to its last words if it ends instead. */
  async start(dir: string): Promise<string | undefined> {
    const settings = {
      port: "0",
      unixsocket: this.files.socket("redis"),
      unixsocketperm: "600",
      logfile: this.log,
      dir,
      appendonly: "yes",
      appendfsync: "always",
      save: "",
      loglevel: "warning",
    };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    // Ctrl-C must leave it up while the daemon hands its sessions back.
    const { child, output } = launchDetached(findRedisServer(), args, this.log, { env: {} });
    await once(child, "spawn");
    const identity = identify(child.pid ?? 0);
    try {
      writeAtomically(this.processFile, JSON.stringify(identity));
    } catch (error) {
      // With no record of it, nothing would ever stop it.
      child.kill("SIGKILL");
      throw error;
    }
    await until(START_MS, async () => !isAlive(identity) || (await this.ping()) === "up");
    // A long log may show its damage only at its end.
    await until(Number.POSITIVE_INFINITY, async () => (await this.ping()) !== "loading");
    if ((await this.ping()) !== "down") return undefined;
    await this.stop();
    return output().split("\n").at(-1) || "it gave no reason.";
  }

  /** Every write was synced before it was answered, so killing a frozen one loses nothing. */
  stop(): Promise<void> {
    return endProcess(this.process(), STOP_MS);
  }
}
