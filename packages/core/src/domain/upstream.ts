import { asObject, asString, InputError, parseJson, sha256 } from "@dhelix-e2e/base";
import { isLoopback, type LiveEndpoint, settleType } from "@dhelix-e2e/fixtures/gateway";
import { SERVICES, serviceAt, serviceOfKey, type WireId } from "@dhelix-e2e/fixtures/wire";
import type { AgentInstall } from "./agent.ts";
import type { RunOptionValues } from "./run-options.ts";

const DEFAULT_BASE_URL = "https://api.openai.com/v1";
const SECRET_PARAMETER = /key|token|secret|sig|password|auth|^code$/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PRIVATE_HOST =
  /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)\d|^[^.]+$|\.(local|internal|lan)$/;

/** Secret values by name. They live in memory only, apart from everything that is stored. */
export type Secrets = Readonly<Record<string, string>>;

/** A model service, with its secrets named but not held. */
export interface Upstream {
  /** Without its secret query parameters. */
  url: string;
  type?: WireId;
  /** The name of the secret that is the key, which is also its environment variable. */
  keyName?: string;
  /** The user named that variable for this service. Otherwise each environment must show that its key belongs here. */
  isKeyNamed?: true;
  keyHeader?: string;
  /** The names of secrets, by the query parameter that each fills. */
  secretQuery: Record<string, string>;
}

export type UpstreamRequest = Pick<
  RunOptionValues,
  "baseUrl" | "upstreamType" | "apiKeyEnv" | "apiKeyHeader"
>;

/** A login may be a JSON object, whose tokens can also turn up alone. */
export function secretValues(secrets: Secrets): string[] {
  const logins = Object.values(secrets).map((secret) => asObject(parseJson(secret)));
  const tokens = logins.flatMap(Object.entries).filter(([name]) => SECRET_PARAMETER.test(name));
  return [...Object.values(secrets), ...tokens.map(([, value]) => asString(value))];
}

export function secretNames({ keyName, secretQuery }: Upstream): string[] {
  return [...(keyName === undefined ? [] : [keyName]), ...Object.values(secretQuery)];
}

/** On this machine or its own network. */
export const isLocal = (url: URL): boolean => isLoopback(url) || PRIVATE_HOST.test(url.hostname);

export function parseBaseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError(
      "The base URL is not an http or https URL.",
      "Write it like http://127.0.0.1:8080/v1.",
    );
  }
  if (url.username || url.password) {
    throw new InputError(
      "The base URL holds a user name or password.",
      "Put the key in a variable and name it with --api-key-env.",
    );
  }
  return url;
}

/** The variables whose keys are for this address: its vendor's, then any whose own base-URL variable names it. */
function keyNamesFor(url: URL, env: NodeJS.ProcessEnv): string[] {
  const vendor = url.protocol === "https:" ? serviceAt(url.hostname) : undefined;
  const pointedHere = SERVICES.filter(({ urlVariable = "" }) => {
    const address = env[urlVariable] ?? "";
    return URL.canParse(address) && new URL(address).origin === url.origin;
  });
  return [vendor ?? [], pointedHere].flat().map(({ keyVariable }) => keyVariable);
}

/** Older runs do not say, but only --api-key-env could choose a variable that the address cannot. */
export function wasNamed({ url, keyName = "", isKeyNamed }: Upstream): boolean {
  if (isKeyNamed) return true;
  const isVendors = keyNamesFor(new URL(url), {}).includes(keyName);
  return !isVendors && serviceOfKey(keyName)?.urlVariable === undefined;
}

/** What an environment lacks before its key may go to a stored run's service. The run may come from another shell. */
export function missingPairing(upstream: Upstream, env: NodeJS.ProcessEnv): string | undefined {
  const { url, keyName = "" } = upstream;
  if (wasNamed(upstream) || keyNamesFor(new URL(url), env).includes(keyName)) return undefined;
  return `${keyName} together with ${serviceOfKey(keyName)?.urlVariable}=${url}`;
}

function missingKey(url: URL, keyName: string | undefined, offline: string): InputError {
  const otherwise = `point --base-url at a local model. To run with no model:\n  ${offline}`;
  if (keyName === undefined) {
    return new InputError(
      `A live run on ${url.host} needs a key, and none is known to be for that service.`,
      `Name its variable with --api-key-env NAME, or ${otherwise}`,
    );
  }
  // It may be the key itself, and some keys would pass for a name.
  const name = /^([A-Z_][A-Z\d_]*|[A-Za-z_]\w{0,19})$/.test(keyName)
    ? keyName
    : "the variable named by --api-key-env";
  return new InputError(
    `A live run on ${url.host} needs a key, and ${name} is not set.`,
    `Set it in the environment or in .env, name another variable with --api-key-env, or ${otherwise}`,
  );
}

/** Removes the query parameters that hold secrets from `url`, and returns them. */
function takeSecretQuery(url: URL): [parameter: string, value: string][] {
  const secret = [...url.searchParams].filter(([name]) => SECRET_PARAMETER.test(name));
  for (const [name] of secret) url.searchParams.delete(name);
  return secret;
}

export interface ResolvedUpstream {
  upstream: Upstream;
  secrets: Secrets;
}

/** Splits a service's description from its secrets. `offline` is the command to suggest when there is no key. */
export function resolveUpstream(
  request: UpstreamRequest,
  env: NodeJS.ProcessEnv,
  offline: string,
): ResolvedUpstream {
  const url = parseBaseUrl(request.baseUrl ?? (env.OPENAI_BASE_URL || DEFAULT_BASE_URL));
  const type = settleType(url, request.upstreamType);
  if (request.apiKeyHeader !== undefined && !HEADER_NAME.test(request.apiKeyHeader)) {
    throw new InputError(
      "--api-key-header is not the name of a header.",
      "Give the name alone, such as api-key.",
    );
  }
  const secrets: Record<string, string> = {};
  const secretQuery: Record<string, string> = {};
  for (const [parameter, value] of takeSecretQuery(url)) {
    const name = `query:${parameter}:${sha256(url.origin + url.pathname).slice(0, 8)}`;
    secrets[name] = value;
    secretQuery[parameter] = name;
  }
  const names = request.apiKeyEnv === undefined ? keyNamesFor(url, env) : [request.apiKeyEnv];
  const keyName = names.find((name) => env[name]?.trim());
  const key = keyName && env[keyName]?.trim();
  const needsNoKey = isLocal(url) || Object.keys(secretQuery).length > 0;
  if (key && /[^\x20-\x7e]/.test(key)) {
    throw new InputError(
      `${keyName} holds characters that a header cannot carry.`,
      "Copy the key again, on one line.",
    );
  }
  const isKeyNamed = request.apiKeyEnv !== undefined || undefined;
  if (key) secrets[keyName] = key;
  else if (isKeyNamed || !needsNoKey) throw missingKey(url, names[0], offline);
  const keyHeader = request.apiKeyHeader;
  const upstream = { url: url.href, type, keyName, isKeyNamed, keyHeader, secretQuery };
  return { upstream, secrets };
}

export function held(secrets: Secrets, name: string): string {
  const value = secrets[name];
  if (value === undefined) throw new Error(`This process does not hold the secret ${name}.`);
  return value;
}

export function liveEndpoint(upstream: Upstream, model: string, secrets: Secrets): LiveEndpoint {
  const url = new URL(upstream.url);
  for (const [parameter, name] of Object.entries(upstream.secretQuery)) {
    url.searchParams.set(parameter, held(secrets, name));
  }
  const key = upstream.keyName === undefined ? undefined : held(secrets, upstream.keyName);
  return { url: url.href, type: upstream.type, key, keyHeader: upstream.keyHeader, model };
}

/** The login of an agent that talks to its vendor's own service. */
export function credentialsFor({ direct }: AgentInstall, secrets: Secrets): Record<string, string> {
  return Object.fromEntries((direct?.credentials ?? []).map((name) => [name, held(secrets, name)]));
}

/** A base URL as a command may show it. One that a live run would refuse becomes a word to fill in. */
export function withoutSecrets(baseUrl: string): string {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  if (!url || url.username || url.password) return "URL";
  takeSecretQuery(url);
  return url.href;
}
