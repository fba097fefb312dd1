/** Lets a debugger on the host reach the ports that are opened in a sandbox's own network. */
import { once } from "node:events";
import { readdirSync, readlinkSync } from "node:fs";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { orNothing } from "@dhelix-e2e/base";
import { listenersIn } from "./network.ts";
import { procFile } from "./process-usage.ts";
import type { Sandbox } from "./sandbox.ts";

const POLL_MS = 50;
const LOOPBACK = "127.0.0.1";
const INODE_COLUMN = 9;

/** Runs inside, and joins its standard streams to a port. */
const RELAY = `
const socket = require("node:net").connect({ host: process.argv[1], port: +process.argv[2], noDelay: true });
socket.on("error", () => process.exit(1)).on("close", () => process.stdin.destroy());
process.stdin.pipe(socket).pipe(process.stdout);
`;

const networkOf = (pid: number): string | undefined =>
  orNothing(() => readlinkSync(`/proc/${pid}/ns/net`));

/** Without the ways out, such as the gateway, whose sockets this process holds. */
function listenersBeside(pid: number): ReturnType<typeof listenersIn> {
  const network = networkOf(pid);
  if (network === undefined || network === networkOf(process.pid)) return [];
  const lines = ["tcp", "tcp6"].flatMap((name) => procFile(pid, `net/${name}`)?.split("\n") ?? []);
  const links = readdirSync("/proc/self/fd").map((fd) =>
    orNothing(() => readlinkSync(`/proc/self/fd/${fd}`)),
  );
  const isOurs = (line: string): boolean =>
    links.includes(`socket:[${line.trim().split(/\s+/)[INODE_COLUMN]}]`);
  return listenersIn(lines.filter((line) => !isOurs(line)).join("\n"));
}

function relay(sandbox: Sandbox, near: Socket, host: string, port: number): void {
  const command = [sandbox.pathInside(process.execPath), "-e", RELAY, host, `${port}`];
  const child = orNothing(() => sandbox.spawn({ command, interactive: true }));
  near.on("error", () => undefined);
  if (!child?.stdin) return void near.destroy();
  near.pipe(child.stdin);
  child.stdout.pipe(near);
  near.on("close", child.kill);
  child.exited.then(() => near.destroySoon());
}

/** On the same port, or on any if the host has that one taken. */
async function listen(server: Server, port: number): Promise<number> {
  const on = (wanted: number) => once(server.listen(wanted, LOOPBACK), "listening");
  await on(port).catch(() => on(0));
  return (server.address() as AddressInfo).port;
}

/**
 * Opens a port of the host's loopback for each one that a process in the sandbox listens on. A sandbox that shares the
 * host's network needs none. Returns what closes them.
 */
export function exposePorts(
  sandbox: Sandbox,
  onExposed: (inside: number, address: string) => void,
): () => void {
  const servers = new Map<number, Server>();
  const poll = setInterval(() => {
    for (const { host, port } of sandbox.leaders().slice(0, 1).flatMap(listenersBeside)) {
      if (servers.has(port)) continue;
      const server = createServer({ noDelay: true }, (near) => relay(sandbox, near, host, port));
      servers.set(port, server.unref());
      listen(server, port).then(
        (outside) => onExposed(port, `${LOOPBACK}:${outside}`),
        () => servers.delete(port),
      );
    }
  }, POLL_MS);
  return () => {
    clearInterval(poll);
    for (const server of servers.values()) server.close();
  };
}
