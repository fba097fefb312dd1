import { InputError, lockHolder, messageOf } from "@dhelix-e2e/base";
import { DURATION_HINT, parseDuration } from "@dhelix-e2e/base/input";
import { findDaemon } from "@dhelix-e2e/daemon/control/client";
import { DaemonFiles, type Site } from "@dhelix-e2e/daemon/machine/site";
import { DEFAULT_QUEUE } from "@dhelix-e2e/daemon/queue/contract";
import { siteOf, type WhereOptions, withConnection } from "@dhelix-e2e/library/runs/open";
import { printJson, say, warn } from "../output/print.ts";
import { interruptSignal } from "../process/interrupt.ts";

const DEFAULT_LOCK_MS = 10_000;
const MIN_RETAIN_MS = 1000;

interface StartOptions extends WhereOptions {
  foreground?: boolean;
  queue?: string[];
  concurrency?: number;
  retain?: number;
  lockTimeout?: number;
}

export function retentionFromEnvironment(): number | undefined {
  const text = process.env.DHELIX_E2E_RETAIN;
  const ms = text ? parseDuration(text) : undefined;
  if (text && ms === undefined) {
    throw new InputError(`DHELIX_E2E_RETAIN is "${text}".`, DURATION_HINT);
  }
  return ms;
}

function flagsOf({ queue, concurrency, retain, lockTimeout }: StartOptions): string[] {
  const flags = {
    "--queue": queue?.join(","),
    "--concurrency": concurrency,
    "--retain": retain && `${retain}ms`,
    "--lock-timeout": lockTimeout && `${lockTimeout}ms`,
  };
  return Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : [flag, `${value}`],
  );
}

async function ownCopy({ files }: Site): Promise<string | undefined> {
  try {
    return (await import("@dhelix-e2e/daemon/control/own-copy")).copyOwnCode(files);
  } catch (error) {
    warn(
      `The daemon could not copy its code (${messageOf(error)}). Stop it before you rebuild or upgrade dhelix-e2e.`,
    );
    return undefined;
  }
}

export async function start(options: StartOptions): Promise<void> {
  const site = siteOf(options);
  const retainMs = options.retain ?? retentionFromEnvironment();
  if (retainMs !== undefined && retainMs < MIN_RETAIN_MS) {
    throw new InputError(
      "That retention would delete each run as it ends.",
      "Give an age such as 30d.",
    );
  }
  const copy = options.foreground ? await ownCopy(site) : undefined;
  // The copy reads the same command line, and comes here again.
  if (copy) return void (await import(copy));
  await withConnection(site, (connection) => connection.check());
  if (options.foreground) {
    const signal = interruptSignal();
    const { queue = [DEFAULT_QUEUE], concurrency, lockTimeout: lockMs = DEFAULT_LOCK_MS } = options;
    const { runDaemon } = await import("@dhelix-e2e/daemon/worker/daemon");
    await runDaemon(site, { queues: [...new Set(queue)], concurrency, lockMs, retainMs }, signal);
    process.exit(0);
  }
  const flags = flagsOf(options);
  const running = lockHolder(site.files.dir);
  if (running && flags.length > 0) {
    throw new InputError(
      `The daemon already runs, as process ${running.pid}, and would ignore these options.`,
      "Run `dhelix-e2e daemon stop` first; its sessions resume afterwards.",
    );
  }
  const { pid } = await (await import("@dhelix-e2e/daemon/control/lifecycle")).ensureDaemon(
    site,
    flags,
  );
  say(
    `The daemon ${running ? "already runs" : "has started"}, as process ${pid}. Its log is ${site.files.log}.`,
  );
}

/** With no Redis named, a command means whatever daemons this state folder has, the private one first. */
function daemonsOf(site: Site): DaemonFiles[] {
  const others = site.shared
    ? []
    : DaemonFiles.all(site.home).filter(({ dir }) => dir !== site.files.dir);
  return [site.files, ...others];
}

export async function stop(where: WhereOptions): Promise<void> {
  const { stopDaemon } = await import("@dhelix-e2e/daemon/control/lifecycle");
  const stopped = await Promise.all(daemonsOf(siteOf(where)).map(stopDaemon));
  say(
    stopped.includes(true)
      ? "The daemon has stopped. Its sessions go on when a worker next runs."
      : "No daemon was running.",
  );
}

export async function status({ json, ...where }: WhereOptions & { json?: boolean }): Promise<void> {
  const site = siteOf(where);
  const files = daemonsOf(site).find(({ dir }) => lockHolder(dir)) ?? site.files;
  const daemon = await findDaemon(files);
  const { variables: _variables, ...shown } = daemon?.status ?? {};
  if (json) {
    return printJson({
      running: daemon !== undefined,
      pid: daemon?.pid ?? null,
      ...shown,
      log: files.log,
    });
  }
  const { state = "not answering", queues, sessions, redis, redisConnected } = daemon?.status ?? {};
  const lines = [
    daemon
      ? `The daemon runs as process ${daemon.pid}, and is ${state}.`
      : "The daemon is not running.",
    ...(queues ? [`Queues: ${queues.join(", ")}`, `Sessions running: ${sessions?.length}`] : []),
    ...(redis ? [`Redis: ${redis}${redisConnected ? "" : " (away)"}`] : []),
    ...(daemon ? [`Log: ${files.log}`] : []),
  ];
  process.stdout.write(`${lines.join("\n")}\n`);
}
