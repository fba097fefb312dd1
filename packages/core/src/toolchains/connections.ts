/** The user's proxy, mirrors and certificates, in the forms in which a session may have them. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { messageOf } from "@dhelix-e2e/base";
import { createEgressProxy, findProgram } from "@dhelix-e2e/sandbox";
import type { Connections } from "./home-settings.ts";
import { readUserSettings, type UserSettings } from "./user-settings.ts";

const JKS = {
  magic: 0xfeedfeed,
  version: 2,
  trustedCertificate: 2,
  password: "changeit",
  salt: "Mighty Aphrodite",
};

function number(value: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

const text = (ascii: string): Buffer =>
  Buffer.concat([number(ascii.length, 2), Buffer.from(ascii)]);

/** JKS is the one format that Java reads without a password. */
function toJks(certificates: readonly Buffer[]): Buffer {
  const noDate = Buffer.alloc(8);
  const entries = certificates.flatMap((der, at) => [
    number(JKS.trustedCertificate, 4),
    text(`certificate-${at}`),
    noDate,
    text("X.509"),
    number(der.length, 4),
    der,
  ]);
  const head = [JKS.magic, JKS.version, certificates.length].map((one) => number(one, 4));
  const body = Buffer.concat([...head, ...entries]);
  const password = Buffer.from(JKS.password, "utf16le").swap16();
  const digest = createHash("sha1").update(password).update(JKS.salt).update(body).digest();
  return Buffer.concat([body, digest]);
}

const certificatesIn = (pem: string): Buffer[] =>
  [...pem.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)-----END/g)].map(([, base64 = ""]) =>
    Buffer.from(base64, "base64"),
  );

/** The certificates of a PEM bundle, which Java cannot read as it is. */
async function trustStoreOfBundle(path: string): Promise<Buffer> {
  const found = certificatesIn(await readFile(path, "latin1"));
  if (found.length === 0) throw new Error(`${path} holds no certificate in PEM form.`);
  return toJks(found);
}

/** A copy of the user's Java trust store with its certificates alone: no password, and no private key. */
async function publicTrustStore(
  { path, password }: NonNullable<UserSettings["javaTrustStore"]>,
  searchPath: string | undefined,
): Promise<Buffer> {
  const keytool = findProgram("keytool", searchPath);
  if (keytool === undefined) throw new Error("keytool is not on PATH.");
  const unlock = password === undefined ? [] : ["-storepass:env", "STORE_PASSWORD"];
  const { execa } = await import("execa");
  const { stdout } = await execa(keytool, ["-list", "-rfc", "-keystore", path, ...unlock], {
    env: { STORE_PASSWORD: password },
    extendEnv: false,
    input: "\n",
    reject: false,
  });
  const found = certificatesIn(stdout);
  if (found.length === 0) {
    throw new Error(`keytool finds no certificate in ${path}. Check the path and the password.`);
  }
  return toJks(found);
}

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
