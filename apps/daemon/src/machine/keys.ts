import { createHmac } from "node:crypto";
import { resolveUpstream, type Secrets } from "@dhelix-e2e/core/domain/upstream";

/** Tells one key from another. It is salted with the run, and too short to confirm a guess. */
export function fingerprintsOf(runId: string, secrets: Secrets): Record<string, string> {
  const fingerprint = (value: string): string =>
    createHmac("sha256", runId).update(value).digest("hex").slice(0, 8);
  return Object.fromEntries(
    Object.entries(secrets).map(([name, value]) => [name, fingerprint(value)]),
  );
}

function secretsInUrl(baseUrl: string | undefined): Secrets {
  try {
    return baseUrl ? resolveUpstream({ baseUrl }, {}, "").secrets : {};
  } catch {
    return {};
  }
}

/** Finds a run's secrets again, in variables of the same names and in the query of a base URL. */
export function findSecrets(
  names: readonly string[],
  env: NodeJS.ProcessEnv,
  baseUrl = env.OPENAI_BASE_URL,
): { secrets: Secrets; missing: string[] } {
  const inUrl = secretsInUrl(baseUrl);
  const found = names.map((name) => [name, inUrl[name] ?? env[name]?.trim() ?? ""] as const);
  return {
    secrets: Object.fromEntries(found.filter(([, value]) => value !== "")),
    missing: found.filter(([, value]) => value === "").map(([name]) => describeSecret(name)),
  };
}

export function describeSecret(name: string): string {
  const parameter = /^query:(.+):\w+$/.exec(name)?.[1];
  return parameter === undefined ? name : `the "${parameter}" parameter of OPENAI_BASE_URL`;
}
