import { readFile } from "node:fs/promises";
import { endianness } from "node:os";

/** The kernel walks all its sockets for this list, so sessions share one. */
const MAX_AGE_MS = 500;
const LISTENING = /^\s*\d+: ([0-9A-F]+):([0-9A-F]{4}) \S+ 0A /gm;

export interface Endpoint {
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

const hiddenPorts = new Set<number>();

/** Keeps one session's gateway out of the networks of the others, until the returned function is called. */
export function hidePort(port: number): () => void {
  hiddenPorts.add(port);
  return () => hiddenPorts.delete(port);
}

async function readListeners(): Promise<Endpoint[]> {
  const tables = ["tcp", "tcp6"].map((name) =>
    readFile(`/proc/net/${name}`, "latin1").catch(() => ""),
  );
  const listeners = (await Promise.all(tables)).flatMap(listenersIn);
  return listeners.filter(({ host, port }) => host !== "127.0.0.1" || !hiddenPorts.has(port));
}

let latest: { readAt: number; listeners: Promise<Endpoint[]> } | undefined;

/** What can be reached on this host's loopback. A session's servers are in its own namespace, and never among them. */
export function hostListeners(): Promise<Endpoint[]> {
  if (!latest || performance.now() - latest.readAt > MAX_AGE_MS) {
    latest = { readAt: performance.now(), listeners: readListeners() };
  }
  return latest.listeners;
}
