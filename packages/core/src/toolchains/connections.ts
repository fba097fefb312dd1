import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { messageOf } from "@dhelix-e2e/base";
import { createEgressProxy } from "@dhelix-e2e/sandbox";
import type { Connections } from "./home-settings.ts";
import { publicTrustStore, trustStoreOfBundle } from "./trust-store.ts";
import { readUserSettings, type UserSettings } from "./user-settings.ts";

let sharedProxy: Promise<string> | undefined;

/** For sessions on the host's network: a proxy that leads to the user's own, whose credentials it keeps. */
export function proxyToUsers(env: NodeJS.ProcessEnv): Promise<string> | undefined {
  if (!(env.https_proxy || env.HTTPS_PROXY || env.http_proxy || env.HTTP_PROXY)) return undefined;
  sharedProxy ??= createEgressProxy().then(async (server) => {
    await once(server.unref().listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  return sharedProxy;
}

interface Options {
  env: NodeJS.ProcessEnv;
  path: string | undefined;
  cacheHome: string;
  inImage: boolean;
  warn(message: string): void;
}

async function trustStoreFor(
  { javaTrustStore }: UserSettings,
  { env, path, inImage }: Options,
): Promise<Buffer | undefined> {
  if (javaTrustStore) return publicTrustStore(javaTrustStore, path);
  // An image's Java knows none of this machine's authorities, and ignores the variable that other tools read.
  return inImage && env.SSL_CERT_FILE ? trustStoreOfBundle(env.SSL_CERT_FILE) : undefined;
}

/** The user's mirrors and certificates, in a form that holds no secret. */
export async function publicConnections(
  options: Options,
): Promise<Omit<Connections, "preferOffline">> {
  const { env, cacheHome, warn } = options;
  const settings = await readUserSettings(env, warn);
  const relayed = settings.mirrors.map(async (mirror) => {
    const { authorization, ...open } = mirror;
    if (authorization === undefined) return open;
    return { ...open, url: await (await import("./mirror-relay.ts")).relayFor(mirror, cacheHome) };
  });
  const withoutStore = (error: unknown): undefined =>
    void warn(`Your Java trust store is not passed on: ${messageOf(error)}`);
  return {
    mirrors: await Promise.all(relayed),
    npmCertificates: settings.npmCertificates,
    javaTrustStore: await trustStoreFor(settings, options).catch(withoutStore),
  };
}

/** The ports of the mirrors that listen on this host's loopback, which a network namespace cannot see. */
export function loopbackPorts({ mirrors }: Pick<Connections, "mirrors">): number[] {
  return mirrors
    .map(({ url }) => new URL(url))
    .filter(({ hostname }) => hostname === "localhost" || hostname === "127.0.0.1")
    .map(({ port, protocol }) => Number(port || (protocol === "https:" ? 443 : 80)));
}
