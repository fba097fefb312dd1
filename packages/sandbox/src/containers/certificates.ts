import { readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import { orNothing } from "@dhelix-e2e/base";

/** What the harness shows inside a container or a build. */
export const GUEST_FOLDER = "/.dhelix-e2e";
export const CERTIFICATES_INSIDE = `${GUEST_FOLDER}/certificates.pem`;

const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Each tool has a variable of its own. */
export const TRUST_HOST = Object.fromEntries(
  [
    "SSL_CERT_FILE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "CARGO_HTTP_CAINFO",
  ].map((name) => [name, CERTIFICATES_INSIDE]),
);

export function namedBundles(environment: Record<string, string>): string[] {
  return Object.keys(TRUST_HOST).flatMap((name) => environment[name] ?? []);
}

/** All that the host trusts. Only certificates are taken, since such a file may also hold a key. */
export function hostCertificates(environment: Record<string, string>): string {
  const files = new Set([...SYSTEM_BUNDLES, ...namedBundles(environment)]);
  const texts = [...files].map((file) => orNothing(() => readFileSync(file, "latin1")) ?? "");
  const found = new Set(texts.flatMap((text) => text.match(CERTIFICATE) ?? []));
  return `${(found.size > 0 ? [...found] : rootCertificates).join("\n")}\n`;
}
