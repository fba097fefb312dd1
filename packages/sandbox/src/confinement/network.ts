import { readFile } from "node:fs/promises";
import { connect, type Server, type Socket } from "node:net";
import { endianness } from "node:os";
import type { NetworkNamespace, Route } from "./namespace.ts";
import type { NetworkMode } from "./sandbox.ts";

/** The kernel walks all its sockets for this list, so sessions share one. */
const MAX_AGE_MS = 500;
const LISTENING = /^\s*\d+: ([0-9A-F]+):([0-9A-F]{4}) \S+ 0A /gm;

interface Endpoint {
  host: string;
  port: number;
}

/** The loopback addresses that reach a socket bound to `hex`, which the kernel prints in native words. */
function loopbackHosts(hex: string): string[] {
  const bytes = Buffer.from(hex, "hex");
  if (endianness() === "LE") bytes.swap32();
  const address = bytes.toString("hex");
  if (/^0{32}$/.test(address)) return ["127.0.0.1", "::1"];
  if (/^0{31}1$/.test(address)) return ["::1"];
  // Java binds IPv4 addresses in their IPv6 form.
  if (/^(0{20}ffff)?0{8}$/.test(address)) return ["127.0.0.1"];
  return /^(0{20}ffff)?7f\w{6}$/.test(address) ? [bytes.subarray(-4).join(".")] : [];
}

/** Reads the text of /proc/net/tcp or tcp6. */
export function listenersIn(table: string): Endpoint[] {
  return [...table.matchAll(LISTENING)].flatMap(([, address = "", port = ""]) =>
    loopbackHosts(address).map((host) => ({ host, port: Number.parseInt(port, 16) })),
  );
}

/** Each session's gateway, which is kept out of the networks of the others. */
const hiddenPorts = new Set<number>();

async function readListeners(): Promise<Endpoint[]> {
  const tables = ["tcp", "tcp6"].map((name) =>
    readFile(`/proc/net/${name}`, "latin1").catch(() => ""),
  );
  const listeners = (await Promise.all(tables)).flatMap(listenersIn);
  return listeners.filter(({ host, port }) => host !== "127.0.0.1" || !hiddenPorts.has(port));
}

let latest: { readAt: number; listeners: Promise<Endpoint[]> } | undefined;

/** What can be reached on this host's loopback. A session's servers are in its own namespace, and never among them. */
function hostListeners(): Promise<Endpoint[]> {
  if (!latest || performance.now() - latest.readAt > MAX_AGE_MS) {
    latest = { readAt: performance.now(), listeners: readListeners() };
  }
  return latest.listeners;
}

const LOOPBACK = "127.0.0.1";
const PROXY_PORT = 3128;
/** How soon a service that starts on the host can be reached. */
const REFRESH_MS = 1000;

const PROXY_URL = `http://127.0.0.1:${PROXY_PORT}`;

export function proxyEnvironment(url: string): Record<string, string> {
  const local = "localhost,127.0.0.1,::1";
  const lowerCase = { http_proxy: url, https_proxy: url, no_proxy: local };
  return { ...lowerCase, HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: local };
}

/** Joins each connection to the same address on the host. */
function toHost({ host, port }: Endpoint): Route {
  const serve = (near: Socket): void => {
    const far = connect({ host, port, allowHalfOpen: true, noDelay: true });
    near.pipe(far).pipe(near);
    near.on("close", () => far.destroy());
    far.on("error", () => near.destroy());
  };
  return { host, port, serve };
}

/** Most sessions never use the proxy, so it is loaded for its first connection. */
function toProxy(reachesHost: boolean): Route {
  let proxy: Promise<Server> | undefined;
  const serve = (connection: Socket): void => {
    proxy ??= import("./egress.ts").then((egress) => egress.createEgressProxy({ reachesHost }));
    proxy.then(
      (server) => server.emit("connection", connection.resume()),
      () => connection.destroy(),
    );
  };
  return { host: LOOPBACK, port: PROXY_PORT, serve };
}

export type OwnMode = Exclude<NetworkMode, "host">;

/** The network of one sandbox: ports of its own, and the ways out that its mode allows. */
export class OwnNetwork {
  readonly proxyUrl: string | undefined;
  private readonly exits: Route[] = [];
  private readonly ownPorts: number[] = [];
  private readonly refresher: NodeJS.Timeout | undefined;
  private lastUpdate: Promise<Route[]> = Promise.resolve([]);
  private closing: Promise<void> | undefined;

  constructor(
    private readonly namespace: NetworkNamespace,
    private readonly mode: OwnMode,
  ) {
    if (mode !== "none") {
      this.proxyUrl = PROXY_URL;
      this.exits.push(toProxy(mode === "bridged"));
    }
    if (mode === "bridged") this.refresher = setInterval(() => this.update(), REFRESH_MS).unref();
  }

  get entry(): string[] {
    return this.namespace.entry;
  }

  async allowPort(port: number, serve?: Route["serve"]): Promise<void> {
    const route = serve ? { host: LOOPBACK, port, serve } : toHost({ host: LOOPBACK, port });
    if (serve) {
      hiddenPorts.add(port);
      this.ownPorts.push(port);
    }
    this.exits.push(route);
    if ((await this.update()).includes(route)) {
      throw new Error(`Port ${port} cannot be opened in the session's network.`);
    }
  }

  /** Opens the ways out, and returns those that could not be. The session may hold a port before the host does. */
  update(): Promise<Route[]> {
    if (this.closing) return Promise.resolve([]);
    this.lastUpdate = this.lastUpdate.then(async () => {
      const services = this.mode === "bridged" ? await hostListeners() : [];
      return this.namespace.serve([...services.map(toHost), ...this.exits]);
    });
    return this.lastUpdate;
  }

  /** Call it once every process inside has ended. */
  close(): Promise<void> {
    clearInterval(this.refresher);
    for (const port of this.ownPorts.splice(0)) hiddenPorts.delete(port);
    this.closing ??= this.lastUpdate.then(() => this.namespace.release());
    return this.closing;
  }
}
