import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import type { Project } from "../../support/project.ts";
import {
  createQueueProject,
  eventually,
  KEY,
  startGatedModel,
  startSharedRedis,
} from "../../support/queue.ts";

const canUnshare = spawnSync("unshare", ["--uts", "--mount", "true"]).status === 0;

/** A host of the test's own, which can be renamed while this machine keeps its name. */
async function startHost(project: Project, name: string, setUp = "true") {
  const script = `hostname "$0" && ${setUp} && echo ready && exec cat`;
  const holder = spawn("unshare", ["--uts", "--mount", "sh", "-c", script, name]);
  await once(holder.stdout, "data");
  const enter = ["--target", `${holder.pid}`, "--uts", "--mount", `--wd=${project.dir}`];
  const env = { ...project.env, OPENAI_API_KEY: KEY };
  async function cli(...args: string[]) {
    const child = spawn("nsenter", [...enter, process.execPath, project.bin, ...args], { env });
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
    expect((await once(child, "close"))[0], said).toBe(0);
    return said;
  }
  project.onCleanup(() => cli("daemon", "stop").finally(() => holder.kill()));
  return { cli, rename: (next: string) => execFileSync("nsenter", [...enter, "hostname", next]) };
}

test.runIf(canUnshare).each(["private", "shared"])(
  "nothing happens when the host is renamed, with a %s Redis",
  async (kind) => {
    const project = createQueueProject();
    if (kind === "shared") {
      Object.assign(project.env, { DHELIX_E2E_REDIS_URL: (await startSharedRedis(project)).url });
    }
    const host = await startHost(project, "office");
    const model = await startGatedModel(2);
    await host.cli("daemon", "start");
    host.rename("train");
    await host.cli("enqueue", ...model.flags, "--out", "out");
    await eventually(() => model.gate.held).toBe(1);
    await host.cli("daemon", "stop");
    host.rename("home");
    model.gate.open();
    await host.cli("daemon", "start");
    host.rename("cafe");
    await host.cli("tail", "last");
    expect(JSON.parse(project.read("out/report.json")).verdict).toBe("passed");
  },
);

test.runIf(canUnshare)(
  "two containers with one host name and one path are two workers",
  async () => {
    const project = createQueueProject();
    Object.assign(project.env, { DHELIX_E2E_REDIS_URL: (await startSharedRedis(project)).url });
    const ownState = `mkdir -p ${project.state} && mount -t tmpfs state ${project.state}`;
    for (const _container of [1, 2]) {
      await (await startHost(project, "worker", ownState)).cli("daemon", "start");
    }
    expect((await project.json(["status", "--json"])).workers).toHaveLength(2);
  },
);
