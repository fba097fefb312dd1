import { createHmac } from "node:crypto";
import { InputError, mapValues, orNothing } from "@dhelix-e2e/base";
import { type FrozenRun, missingPairing, resolveUpstream, type Secrets } from "@dhelix-e2e/core";

/** Tells one key from another. It is salted with the run, and too short to confirm a guess. */
export function fingerprintsOf(runId: string, secrets: Secrets): Record<string, string> {
  return mapValues(secrets, (value) =>
    createHmac("sha256", runId).update(value).digest("hex").slice(0, 8),
  );
}

/** By variable, the keys of this environment that are not for the service that the run would send them to. */
export function unpairedKeys({ manifest, inputs }: FrozenRun): Map<string, string> {
  const judges = manifest.sessions.flatMap(({ judge }) => judge?.upstream ?? []);
  const unpaired = new Map<string, string>();
  for (const upstream of [...Object.values(inputs.upstreams), ...judges]) {
    const lack = missingPairing(upstream, process.env);
    if (lack && upstream.keyName) unpaired.set(upstream.keyName, lack);
  }
  return unpaired;
}

/** Finds a run's secrets again, in variables of the same names and in the query of a base URL. */
export function findSecrets(
  run: FrozenRun,
  names: readonly string[],
  baseUrl = process.env.OPENAI_BASE_URL,
): { secrets: Secrets; missing: string[] } {
  const inUrl = baseUrl ? orNothing(() => resolveUpstream({ baseUrl }, {}, "").secrets) : undefined;
  const unpaired = unpairedKeys(run);
  const secrets: Record<string, string> = {};
  const missing: string[] = [];
  for (const name of names) {
    const value = inUrl?.[name] ?? process.env[name]?.trim();
    if (value && !unpaired.has(name)) secrets[name] = value;
    else missing.push(unpaired.get(name) ?? describeSecret(name));
  }
  return { secrets, missing };
}

export function describeSecret(name: string): string {
  const parameter = /^query:(.+):\w+$/.exec(name)?.[1];
  return parameter === undefined ? name : `the "${parameter}" parameter of OPENAI_BASE_URL`;
}

export function lackOf(runId: string, missing: readonly string[]): InputError {
  const problem = `Run ${runId} needs ${missing.join(" and ")}.`;
  return new InputError(problem, "Set it in the environment or in .env.");
}
