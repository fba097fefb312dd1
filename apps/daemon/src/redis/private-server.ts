import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base/atomic-write";
import { InputError } from "@dhelix-e2e/base/errors";
import {
  identify,
  isAlive,
  livingProcessIn,
  type ProcessIdentity,
} from "@dhelix-e2e/base/process-lock";
import { findProgram } from "@dhelix-e2e/core/sandbox/environment";
import type { DaemonFiles } from "../machine/site.ts";
import { NoAnswer, until, within } from "../machine/waiting.ts";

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

  async ping(): Promise<"up" | "down" | "frozen"> {
    const socket = connect(this.files.socket("redis"));
    socket.write("PING\r\n");
    try {
      await within(PING_MS, once(socket, "data"));
      return "up";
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

  /** Starts it unless it runs, and says whether it did. Only the holder of the daemon's lock may call this. */
  async ensure(): Promise<boolean> {
    if (this.process() || (await this.ping()) !== "down") return false;
    mkdirSync(this.files.redisData, { recursive: true, mode: 0o700 });
    const settings = {
      port: "0",
      unixsocket: this.files.socket("redis"),
      unixsocketperm: "600",
      logfile: this.log,
      dir: this.files.redisData,
      appendonly: "yes",
      appendfsync: "always",
      save: "",
      loglevel: "warning",
    };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    // In a group of its own, so that Ctrl-C leaves it up while the daemon hands its sessions back.
    const child = spawn(findRedisServer(), args, { detached: true, stdio: "ignore", env: {} });
    await once(child, "spawn");
    child.unref();
    const identity = identify(child.pid ?? 0);
    try {
      writeAtomically(this.processFile, JSON.stringify(identity));
    } catch (error) {
      // With no record of it, nothing would ever stop it.
      child.kill("SIGKILL");
      throw error;
    }
    await until(START_MS, async () => !isAlive(identity) || (await this.ping()) === "up");
    if (isAlive(identity)) return true;
    throw new InputError("The private Redis did not start.", `Its log says why: ${this.log}`);
  }

  /** Every write was synced before it was answered, so killing a frozen one loses nothing. */
  async stop(): Promise<void> {
    for (const signal of ["SIGTERM", "SIGKILL"]) {
      const running = this.process();
      if (!running) return;
      process.kill(running.pid, signal);
      await until(STOP_MS, () => !isAlive(running));
    }
  }
}
