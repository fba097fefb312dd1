// What a release stored, as one JSON file: a user's folder, a state folder and a Redis, with this machine left out.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join, relative } from "node:path";
import { Redis } from "ioredis";
import { toolchainEnvironment } from "../../packages/sandbox/src/confinement/environment.ts";
import { type Project, REPO } from "./project.ts";

type SharedRedis = { url: string; port: number };

/** What a machine went by while its name was made of its host's name and its state folder. */
export const hostBoundName = ({ state }: Project, host = hostname()) =>
  `${host.replace(/[^\w.-]/g, "-")}-${createHash("sha256").update(state).digest("hex").slice(0, 6)}`;

/** Longer values first, since they may hold the shorter. */
const localValues = (project: Project, { port }: SharedRedis) =>
  Object.entries({
    "<<PATH>>": toolchainEnvironment(project.env).PATH,
    "<<ROOT>>": project.root,
    "<<PACKAGE>>": REPO.replace(/\/$/, ""),
    "<<NODE>>": process.execPath,
    "<<MACHINE>>": hostBoundName(project),
    "<<REDIS>>": `127.0.0.1:${port}`,
    '\\"<<HOST>>\\"': `\\"${hostname()}\\"`,
  }).sort(([, a], [, b]) => b.length - a.length);

async function commandsFor(redis: Redis, key: string) {
  const type = await redis.type(key);
  if (type === "string") return [["set", key, await redis.get(key)]];
  if (type === "hash") return [["hset", key, ...Object.entries(await redis.hgetall(key)).flat()]];
  if (type === "set") return [["sadd", key, ...(await redis.smembers(key))]];
  if (type === "list") return [["rpush", key, ...(await redis.lrange(key, 0, -1))]];
  if (type === "zset") {
    return [["zadd", key, ...(await redis.zrange(key, 0, -1, "WITHSCORES")).reverse()]];
  }
  return (await redis.xrange(key, "-", "+")).map(([id, fields]) => ["xadd", key, id, ...fields]);
}

async function withRedis<T>({ url }: SharedRedis, work: (redis: Redis) => Promise<T>) {
  const redis = new Redis(url);
  return work(redis).finally(() => redis.disconnect());
}

export async function captureState(project: Project, shared: SharedRedis) {
  const kept = ["runs", "snapshots", "daemon/private/schedules"];
  const files = [project.dir, ...kept.map((folder) => join(project.state, folder))]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => !/\/\.git\/|\/lock\.\d+$/.test(path))
    .map((path) => [relative(project.root, path), readFileSync(path, "utf8")]);
  const redis = await withRedis(shared, async (client) =>
    (
      await Promise.all((await client.keys("*")).sort().map((key) => commandsFor(client, key)))
    ).flat(),
  );
  const text = JSON.stringify({ files: Object.fromEntries(files), redis }, null, 1);
  return `${localValues(project, shared).reduce((all, [mark, value]) => all.replaceAll(value, mark), text)}\n`;
}

export async function restoreState(text: string, project: Project, shared: SharedRedis) {
  const here = localValues(project, shared).reduce(
    (all, [mark, value]) => all.replaceAll(mark, () => value),
    text,
  );
  const { files, redis } = JSON.parse(here);
  for (const [path, content] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(project.root, path)), { recursive: true });
    writeFileSync(join(project.root, path), content);
  }
  await withRedis(shared, async (client) => {
    for (const [command, ...args] of redis) await client.call(command, ...args);
  });
}
