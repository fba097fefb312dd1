import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { InputError, messageOf } from "@dhelix-e2e/base";
import { proxyEnvironment, type Sandbox } from "@dhelix-e2e/sandbox";
import { frozenTexts, layDown } from "@dhelix-e2e/sandbox/workspace";
import { needsOf } from "../domain/components.ts";
import { checksOf, type Suite } from "../domain/suite.ts";
import { type Cache, cacheHome, cachesOf, warm } from "./caches.ts";
import type { Confinement } from "./confinement.ts";
import { loopbackPorts, proxyToUsers, publicConnections } from "./connections.ts";
import { addressesOf, type Connections, homeSettings } from "./home-settings.ts";
import { layOver } from "./layers.ts";
import { toolchainAdvice } from "./needs.ts";

const POLL_MS = 200;

export interface EquipOptions {
  /** The sessions' PATH. */
  path: string | undefined;
  /** Whether to take what the cache knows of a package without asking for anything newer. */
  preferOffline: boolean;
  /** Refuses, with an InputError, to go on without a cache: the solution that fills it does not build here. */
  mustBeWarm?: boolean;
  signal: AbortSignal;
  notify(level: "info" | "warning", message: string): void;
}

export interface CacheState {
  cache: Cache;
  /** `skipped` when its toolchain is missing. */
  state: "warm" | "cold" | "skipped";
}

/** The caches that this process is warming now. */
const warming = new Set<string>();

async function configure(
  sandbox: Sandbox,
  connections: Connections,
  caches: readonly Cache[],
): Promise<Sandbox> {
  const { files, env } = homeSettings(sandbox.inside.home, connections);
  layDown(frozenTexts(files), sandbox.host.home);
  for (const { kind, folder } of caches) Object.assign(env, await layOver(kind, folder, sandbox));
  const pub = connections.isOffline && caches.find(({ kind }) => kind === "pub");
  if (pub) {
    const { offlinePub } = await import("./offline-pub.ts");
    Object.assign(env, await offlinePub(pub.folder, sandbox));
  }
  if (connections.proxyUrl) Object.assign(env, proxyEnvironment(connections.proxyUrl));
  return {
    ...sandbox,
    spawn: (launch) => sandbox.spawn({ ...launch, env: { ...env, ...launch.env } }),
  };
}

function creatorOf(
  plain: Confinement,
  connections: Connections,
  caches: readonly Cache[],
): Confinement["create"] {
  return async (folders, readable = []) => {
    const shared = caches.map(({ folder }) => folder);
    const sandbox = await plain.create(folders, [...readable, ...shared]);
    try {
      if (plain.network !== "none") {
        for (const port of loopbackPorts(connections)) await sandbox.allowPort(port);
      }
      const isOnHost = plain.network !== "none" && sandbox.proxyUrl === undefined;
      const proxyUrl = isOnHost ? await proxyToUsers(process.env) : sandbox.proxyUrl;
      if (isOnHost && proxyUrl) await sandbox.allowPort(Number(new URL(proxyUrl).port));
      return await configure(sandbox, { ...connections, proxyUrl }, caches);
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  };
}

/** Sandboxes whose HOME suits the package tools, with no cache and no mirror. */
export function withHomeSettings(plain: Confinement): Confinement["create"] {
  return creatorOf(plain, { mirrors: [], preferOffline: true }, []);
}

async function ensureWarm(
  cache: Cache,
  suite: Suite,
  plain: Confinement,
  connections: Connections,
  { mustBeWarm, signal, notify }: EquipOptions,
): Promise<CacheState["state"]> {
  const { kind, folder, missing } = cache;
  if (missing.length > 0) return "skipped";
  while (warming.has(folder)) await delay(POLL_MS, undefined, { signal });
  if (existsSync(folder)) return "warm";
  const stayCold = (why: string, fix: string): "cold" => {
    if (mustBeWarm) throw new InputError(why, fix);
    notify("warning", `${why} ${fix}`);
    return "cold";
  };
  if (plain.network === "none") {
    const why = `The ${kind} cache is cold, and there is no network.`;
    return stayCold(why, "Run `dhelix-e2e warm` with the same --stack or --suite first.");
  }
  warming.add(folder);
  try {
    notify("info", `Warming the ${kind} cache; later sessions will share it.`);
    await warm(cache, creatorOf(plain, connections, []), signal);
    return "warm";
  } catch (error) {
    signal.throwIfAborted();
    const why = `The ${kind} cache could not be warmed, as the solution of ${suite.id} does not build on this machine: ${messageOf(error)}`;
    return stayCold(why, toolchainAdvice(suite));
  } finally {
    warming.delete(folder);
  }
}

const PACKAGE_TOOL =
  /\b(java|mvnw?|maven|gradlew?|flutter|dart|npm (ci|i|install)|go (build|get|mod|run|test|vet)|cargo|pip3?)\b/;

/** A plain suite needs these settings too: Java ignores HOME, and would write to a folder that the sandbox lacks. */
function usesPackageTool(suite: Suite): boolean {
  const programs = needsOf(suite).map(({ program }) => program);
  const commands = checksOf(suite).flatMap(({ run, build, start }) => [run, build, start]);
  return programs.includes("go") || PACKAGE_TOOL.test([...programs, ...commands].join("\n"));
}

/**
 * Warms the suite's caches, and returns a confinement whose every HOME has the user's mirrors and a private layer
 * over those caches. Unless `mustBeWarm`, a cache that cannot be warmed is left out.
 */
export async function withCaches(
  plain: Confinement,
  suite: Suite,
  options: EquipOptions,
): Promise<Confinement & { caches: CacheState[] }> {
  const isProject = suite.kind === "stack" || suite.kind === "task" || suite.warm !== undefined;
  if (!isProject && !usesPackageTool(suite)) return { ...plain, caches: [] };
  const { path, preferOffline, notify } = options;
  const home = cacheHome(process.env);
  const warn = (message: string): void => notify("warning", message);
  const inImage = plain.image !== undefined;
  const connections = {
    ...(await publicConnections({ env: process.env, path, cacheHome: home, inImage, warn })),
    preferOffline,
    isOffline: plain.network === "none",
  };
  const caches: CacheState[] = [];
  for (const cache of cachesOf(suite, { ...plain, home, addresses: addressesOf(connections) })) {
    caches.push({ cache, state: await ensureWarm(cache, suite, plain, connections, options) });
  }
  const ready = caches.filter(({ state }) => state === "warm").map(({ cache }) => cache);
  return { ...plain, caches, create: creatorOf(plain, connections, ready) };
}
