/**
 * pub asks its host for versions even when it holds every package, and no setting stops the `pub get` that Flutter
 * runs by itself. So a sandbox with no network gets a host on loopback, which lists just what the cache holds.
 */
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import type { Sandbox } from "@dhelix-e2e/sandbox";
import { parse } from "yaml";

const ports = new Map<string, Promise<number>>();

/** Each host has a folder in `parent`. The paths are relative to it. */
function entriesOfHosts(parent: string): string[] {
  const hosts = existsSync(parent) ? readdirSync(parent) : [];
  return hosts.flatMap((host) => readdirSync(join(parent, host)).map((name) => join(host, name)));
}

async function serve(cache: string): Promise<number> {
  const held = entriesOfHosts(join(cache, "hosted"))
    .map((path) => join(cache, "hosted", path, "pubspec.yaml"))
    .filter(existsSync)
    .map((file) => parse(readFileSync(file, "utf8")))
    .map((pubspec) => ({ version: pubspec.version, pubspec, archive_url: "http://localhost/" }));
  const server = createServer(({ url }, response) => {
    const versions = held.filter(({ pubspec }) => url === `/api/packages/${pubspec.name}`);
    response.writeHead(versions.length > 0 ? 200 : 404).end(JSON.stringify({ versions }));
  });
  server.on("connection", (connection) => connection.unref());
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** For a HOME that has its layer over `cache`. Returns the variables that pub needs. */
export async function offlinePub(cache: string, sandbox: Sandbox): Promise<Record<string, string>> {
  const serving = ports.get(cache) ?? serve(cache);
  ports.set(cache, serving);
  const port = await serving;
  await sandbox.allowPort(port);
  // pub files packages and their hashes by host.
  for (const part of ["hosted", "hosted-hashes"]) {
    const ours = join(sandbox.host.home, ".pub-cache", part, `localhost%58${port}`);
    for (const path of entriesOfHosts(join(cache, part))) {
      const link = join(ours, basename(path));
      mkdirSync(ours, { recursive: true });
      if (!existsSync(link)) symlinkSync(join("..", path), link);
    }
  }
  return { PUB_HOSTED_URL: `http://localhost:${port}` };
}
