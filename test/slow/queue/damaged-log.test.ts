import {
  appendFileSync,
  chmodSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createQueueProject, eventually, KEY, startGatedModel } from "../../support/queue.ts";

type QueueProject = ReturnType<typeof createQueueProject>;

const redisFolder = ({ state }: QueueProject) => join(state, "daemon/private/redis");
const logFile = (folder: string, ending: string) =>
  join(
    folder,
    "appendonlydir",
    readdirSync(join(folder, "appendonlydir")).find((name) => name.endsWith(ending)) ?? "",
  );
const copiesIn = (folder: string) =>
  readdirSync(folder).filter((name) => name.startsWith("damaged-"));

async function redisFinding(project: QueueProject, env?: Record<string, string>) {
  const { machine } = await project.json(["doctor", "--json"], env);
  return machine.find(({ name }: { name: string }) => name === "redis-server");
}

const zeroFrom = (share: number) => (path: string) => {
  const bytes = readFileSync(path);
  const at = Math.floor(bytes.length * share);
  writeFileSync(path, bytes.fill(0, at, Math.min(bytes.length, at + 4096)));
};

test("zeros at the end of the log lose nothing, and doctor sees them", async () => {
  const project = createQueueProject();
  const model = await startGatedModel(2);
  await project.enqueue(model.flags);
  await eventually(() => model.gate.held).toBe(1);
  await project.ok(["daemon", "stop"]);
  const folder = redisFolder(project);
  appendFileSync(logFile(folder, "incr.aof"), Buffer.alloc(512));
  const damaged = readFileSync(logFile(folder, "incr.aof"));
  expect(await redisFinding(project)).toMatchObject({
    ok: false,
    detail: expect.stringContaining("damaged log"),
  });

  model.gate.open();
  await project.ok(["daemon", "start"]);
  await project.ok(["tail", "last"]);
  expect(model.steps()).toEqual([0, 1, 2, 2, 3]);
  const [copy] = copiesIn(folder);
  expect(readFileSync(logFile(join(folder, copy), "incr.aof")).equals(damaged)).toBe(true);
  expect(await redisFinding(project)).toMatchObject({ ok: true });
});

test.each([
  ["zeros early in the log", "incr.aof", zeroFrom(0.02)],
  ["zeros in the middle of the log", "incr.aof", zeroFrom(0.5)],
  ["a damaged base", "base.rdb", zeroFrom(0.1)],
  ["a damaged manifest", "manifest", zeroFrom(0)],
  ["a missing log", "incr.aof", (path: string) => rmSync(path)],
])("after %s a run goes on, and keeps its results", async (_damage, ending, damage) => {
  const project = createQueueProject();
  const env = { OPENAI_API_KEY: KEY };
  const model = await startGatedModel(3);
  const flags = [...model.flags, "--repeat", "2", "--concurrency", "1"];
  await project.enqueue(flags, env);
  await eventually(() => model.gate.held).toBe(1);
  await project.ok(["daemon", "stop"]);
  damage(logFile(redisFolder(project), ending));
  model.gate.open();
  await project.ok(["daemon", "start"], env);
  await project.ok(["tail", "last"]);
  expect((await project.json(["status", "last", "--json"])).counts).toEqual({ passed: 2 });
});

test("a Redis that cannot start at all is named as the cause, and its files are left alone", async () => {
  const project = createQueueProject({
    "bin/redis-server": "#!/bin/sh\necho 'libjemalloc.so.2: cannot open' >&2\nexit 127\n",
  });
  chmodSync(join(project.dir, "bin/redis-server"), 0o755);
  await project.ok(["daemon", "start"]);
  await project.ok(["daemon", "stop"]);
  const env = { PATH: `${project.dir}/bin:${process.env.PATH}` };
  const cause = expect.stringContaining("libjemalloc");
  expect(await project.cli(["daemon", "start"], { env })).toMatchObject({ code: 2, stderr: cause });
  expect(await redisFinding(project, env)).toMatchObject({ ok: false, detail: cause });
  expect(copiesIn(redisFolder(project))).toEqual([]);
  expect(readdirSync(redisFolder(project))).toContain("appendonlydir");
});
