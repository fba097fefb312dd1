import { InputError, orNothing } from "@dhelix-e2e/base";
import type { RedisOptions } from "ioredis";

export const REDIS_URL_VARIABLE = "DHELIX_E2E_REDIS_URL";

export class RedisUnusable extends InputError {}

export interface RedisTarget {
  /** May hold a password: never print or store it. */
  url: string;
  /** The URL without its credentials. */
  label: string;
  options: Pick<RedisOptions, "host" | "port" | "path" | "db" | "username" | "password" | "tls">;
}

export function socketTarget(path: string): RedisTarget {
  return { url: `unix://${path}`, label: `unix://${path}`, options: { path } };
}

function parse(text: string): RedisTarget | undefined {
  const socket = /^(?:unix:\/\/)?(\/.+)$/.exec(text)?.[1];
  if (socket !== undefined) return socketTarget(socket);
  const url = new URL(text);
  if (!/^rediss?:$/.test(url.protocol) || url.hostname === "" || !/^(\/\d*)?$/.test(url.pathname)) {
    return undefined;
  }
  const port = Number(url.port || 6379);
  const db = Number(url.pathname.slice(1));
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const isName = /[a-z]/i.test(host) && !host.includes(":");
  return {
    url: text,
    label: `${url.protocol}//${url.hostname}:${port}/${db}`,
    options: {
      host,
      port,
      db,
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || undefined,
      tls: url.protocol === "rediss:" ? { servername: isName ? host : undefined } : undefined,
    },
  };
}

export function parseRedisUrl(text: string): RedisTarget {
  // The parser's own message would repeat the password.
  const target = orNothing(() => parse(text.trim()));
  if (target) return target;
  throw new InputError(
    `The Redis URL, from --redis or ${REDIS_URL_VARIABLE}, cannot be read.`,
    "Write it like redis://:password@host:6379/0, rediss://… for TLS, or unix:///path/to/redis.sock. Percent-encode a password's punctuation.",
  );
}
