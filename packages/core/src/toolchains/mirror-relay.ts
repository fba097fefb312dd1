/** A mirror that wants credentials is reached through a loopback relay, which adds them outside the sandbox. */
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, pick } from "@dhelix-e2e/base";
import { isLoopback } from "@dhelix-e2e/fixtures/gateway";
import { EnvHttpProxyAgent, fetch } from "undici";
import type { Mirror } from "./user-settings.ts";

const PORTS = { first: 20_000, count: 8000 };
const PASSED_UP = ["accept", "if-none-match", "if-modified-since", "user-agent"];
const PASSED_DOWN = ["content-type", "etag", "last-modified", "cache-control"];

const relays = new Map<string, Promise<string>>();
let proxied: EnvHttpProxyAgent | undefined;

/** Caches are filed by address, so a relay's must be the same in every run, yet unknown to other users. */
function steadyAddress(mirror: Mirror, cacheHome: string): { port: number; prefix: string } {
  const keyFile = join(cacheHome, "relay.key");
  mkdirSync(cacheHome, { recursive: true });
  if (!existsSync(keyFile)) writeFileSync(keyFile, randomBytes(32), { mode: 0o600 });
  const digest = createHmac("sha256", readFileSync(keyFile)).update(mirror.url).digest();
  const port = PORTS.first + (digest.readUInt16BE(30) % PORTS.count);
  return { port, prefix: `/${digest.toString("hex", 0, 12)}/` };
}

async function relay(
  mirror: Mirror,
  base: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { pathname, search } = new URL(request.url ?? "/", base);
  const isRead = request.method === "GET" || request.method === "HEAD";
  // npm writes a scope's slash as %2f, so only a step upwards is refused.
  const staysBelow =
    pathname.startsWith(base.pathname) &&
    !/(^|[/\\])\.\.([/\\;]|$)/.test(decodeURIComponent(pathname));
  if (!isRead || !staysBelow) {
    return void response.writeHead(403).end("The mirror is only for downloads.");
  }

  proxied ??= new EnvHttpProxyAgent();
  // fetch drops the credentials when a redirect leads to another origin.
  const reply = await fetch(mirror.url + pathname.slice(base.pathname.length) + search, {
    method: request.method,
    headers: {
      ...(pick(request.headers, PASSED_UP) as Record<string, string>),
      authorization: mirror.authorization,
    },
    dispatcher: isLoopback(new URL(mirror.url)) ? undefined : proxied,
  });
  const headers = [...reply.headers].filter(([name]) => PASSED_DOWN.includes(name));
  response.writeHead(reply.status, Object.fromEntries(headers));
  if (!reply.ok || reply.body === null) {
    // An error page may repeat the request's headers.
    await reply.body?.cancel();
    response.end();
  } else if (mirror.tool !== "maven" && reply.headers.get("content-type")?.includes("json")) {
    // A package's description gives the full address of its archive.
    response.end((await reply.text()).replaceAll(mirror.url, base.href));
  } else await pipeline(reply.body, response);
}

async function start(mirror: Mirror, cacheHome: string): Promise<string> {
  const { port, prefix } = steadyAddress(mirror, cacheHome);
  const server = createServer().unref();
  server.on("connection", (connection) => connection.unref());
  const listen = (at: number): Promise<unknown> =>
    once(server.listen(at, "127.0.0.1"), "listening");
  await listen(port).catch(() => listen(0));
  const base = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`);
  server.on("request", (request, response) =>
    relay(mirror, base, request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`The mirror cannot be reached: ${messageOf(error)}`);
    }),
  );
  return base.href;
}

/** The address that stands in for a mirror. The relay serves every session of this process, and ends with it. */
export function relayFor(mirror: Mirror, cacheHome: string): Promise<string> {
  const key = JSON.stringify([mirror.url, mirror.authorization]);
  const address = relays.get(key) ?? start(mirror, cacheHome);
  relays.set(key, address);
  return address;
}
