import { once } from "node:events";
import { closeSync, mkdirSync, openSync, rmSync } from "node:fs";
import type { Server, Socket } from "node:net";
import { shipped } from "@dhelix-e2e/base/locations";
import { forwardingServer } from "./forward.ts";

const PROXY_PORT = 3128;
const SOCKETS_INSIDE = "/run/dhelix-e2e/ports";
const RELAY_INSIDE = "/run/dhelix-e2e/relay.mjs";

export const PROXY_URL = `http://127.0.0.1:${PROXY_PORT}`;

export function proxyEnvironment(url: string): Record<string, string> {
  const settings = Object.entries({
    http_proxy: url,
    https_proxy: url,
    no_proxy: "localhost,127.0.0.1,::1",
  });
  return Object.fromEntries([
    ...settings,
    ...settings.map(([name, value]) => [name.toUpperCase(), value]),
  ]);
}

/** The ways out of a sandbox's own network namespace: unix sockets, which a relay inside serves as ports. */
export class NetworkExits {
  private readonly folderHandle: number;
  private readonly servers = new Map<number, Server>();
  private readonly connections = new Set<Socket>();
  private closed = false;

  constructor(private readonly folder: string) {
    mkdirSync(folder, { mode: 0o700, recursive: true });
    this.folderHandle = openSync(folder, "r");
  }

  /** For bubblewrap. */
  get arguments(): string[] {
    const relay = shipped("dist", "agents", "relay.mjs");
    return [
      "--unshare-net",
      "--ro-bind",
      this.folder,
      SOCKETS_INSIDE,
      "--ro-bind",
      relay,
      RELAY_INSIDE,
    ];
  }

  /** `node` is the path of Node inside the sandbox. */
  wrap(node: string, command: readonly string[]): readonly string[] {
    return this.servers.size === 0 ? command : [node, RELAY_INSIDE, SOCKETS_INSIDE, ...command];
  }

  async allowPort(port: number): Promise<void> {
    if (!this.servers.has(port)) {
      await this.serve(port, forwardingServer({ host: "127.0.0.1", port }));
    }
  }

  async openProxy(): Promise<void> {
    await this.serve(PROXY_PORT, await (await import("./egress.ts")).createEgressProxy());
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    for (const server of this.servers.values()) server.close();
    for (const connection of this.connections) connection.destroy();
    closeSync(this.folderHandle);
    rmSync(this.folder, { recursive: true, force: true });
  }

  private async serve(port: number, server: Server): Promise<void> {
    if (this.closed) throw new Error("The sandbox is closed.");
    this.servers.set(port, server);
    server.on("connection", (connection: Socket) => {
      this.connections.add(connection);
      connection.once("close", () => this.connections.delete(connection));
    });
    // A socket's path may hold only 107 bytes; going through the folder's descriptor keeps it short.
    await once(server.listen(`/proc/self/fd/${this.folderHandle}/${port}`), "listening");
  }
}
