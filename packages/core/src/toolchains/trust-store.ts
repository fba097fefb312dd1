import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { findProgram } from "@dhelix-e2e/sandbox";
import type { UserSettings } from "./user-settings.ts";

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
export async function trustStoreOfBundle(path: string): Promise<Buffer> {
  const found = certificatesIn(await readFile(path, "latin1"));
  if (found.length === 0) throw new Error(`${path} holds no certificate in PEM form.`);
  return toJks(found);
}

/** A copy of the user's Java trust store with its certificates alone: no password, and no private key. */
export async function publicTrustStore(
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
