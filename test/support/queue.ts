// A daemon, a shared Redis and a model whose conversations can be told apart, for the tests of the queue.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { callTool, type SeenRequest, say, startModel } from "./model.ts";
import { createProject, type Project, SAMPLE } from "./project.ts";

export const KEY = "sk-test-7f3a9c1e5b8d2046";

/** Polls, with the patience that a busy machine needs. */
export const eventually = <T>(read: () => T) =>
  expect.poll(read, { timeout: 60_000, interval: 50 });

/** Two turns of two exchanges each: write a file, then say so. */
export const NOTES_SUITE = {
  id: "notes",
  turns: [0, 1].map((turn) => ({
    prompt: `Write note ${turn}.`,
    checks: [{ type: "file_contains", path: `note-${turn}.txt`, substring: "chat-" }],
  })),
};

/** Where a request stands: the conversation's name, which the first reply gave it, and how many replies it has had. */
export function placeOf({ body }: SeenRequest) {
  const step = body.messages.filter(({ role }) => role === "assistant").length;
  return { chat: /chat-\d+/.exec(JSON.stringify(body.messages))?.[0], step };
}

type Intercept = (
  place: { chat: string; step: number },
  ...rest: Parameters<Parameters<typeof startModel>[0]>
) => unknown;

/** Plays NOTES_SUITE. `intercept` may wait, give a message of its own, or answer through the response. */
export async function startNotesModel(intercept: Intercept = () => undefined) {
  let chats = 0;
  const model = await startModel(async (request, response) => {
    const { chat = `chat-${++chats}`, step } = placeOf(request);
    const own = await intercept({ chat, step }, request, response);
    const write = callTool(
      "file_write",
      { path: `note-${step / 2}.txt`, content: chat },
      `call_${step}`,
    );
    return own ?? (step % 2 === 0 ? write : say("Written."));
  });
  return {
    ...model,
    flags: [...SAMPLE, "--base-url", model.url],
    steps: () => model.requests.map((one) => placeOf(one).step),
  };
}

/** A model that leaves requests for `step` unanswered until it is opened. */
export async function startGatedModel(step: number) {
  const gate = { held: 0, open: () => {} };
  const opened = new Promise<void>((resolve) => {
    gate.open = resolve;
  });
  const model = await startNotesModel((place) => {
    if (place.step !== step) return undefined;
    gate.held++;
    return opened;
  });
  return { ...model, gate };
}

/** A project whose daemons are stopped when the test ends. */
export function createQueueProject(files: Record<string, unknown> = {}) {
  const project = createProject({ "suite.yaml": NOTES_SUITE, ...files });
  project.onCleanup(() => project.cli(["daemon", "stop"]));
  async function ok(args: string[], env?: Record<string, string>) {
    const result = await project.cli(args, { env });
    expect(result.code, result.stderr).toBe(0);
    return result.stdout.trim();
  }
  const json = async (args: string[], env?: Record<string, string>) =>
    JSON.parse(await ok(args, env));
  return {
    ...project,
    ok,
    json,
    enqueue: (args: string[], env?: Record<string, string>) => ok(["enqueue", ...args], env),
    report: (run: string, ...more: string[]) => json(["report", run, "--format", "json", ...more]),
    daemonPid: async (): Promise<number> => (await json(["daemon", "status", "--json"])).pid,
    privateRedisPid: (): number =>
      JSON.parse(readFileSync(join(project.state, "daemon/private/redis/process.json"), "utf8"))
        .pid,
  };
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A Redis with a password, as a team would share it. */
export async function startSharedRedis(
  project: Project,
  settings = (port: number) => ["--port", `${port}`],
) {
  const port = await freePort();
  const dir = join(project.root, "shared-redis");
  const password = "p@ss/word-91";
  mkdirSync(dir);
  const args = [
    "--bind",
    "127.0.0.1",
    "--dir",
    dir,
    "--requirepass",
    password,
    "--save",
    "",
    ...settings(port),
  ];
  const launch = () =>
    spawn("redis-server", [...args, "--appendonly", "yes", "--appendfsync", "always"], {
      stdio: "ignore",
    });
  const redis = {
    port,
    dir,
    password,
    url: `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`,
    child: launch(),
    async kill() {
      if (redis.child.kill("SIGKILL")) await once(redis.child, "exit");
    },
    async restart() {
      redis.child = launch();
      await eventually(() => isListening(port)).toBe(true);
    },
  };
  project.onCleanup(redis.kill);
  await eventually(() => isListening(port)).toBe(true);
  return redis;
}

/** A worker with a state folder of its own, as on another machine. */
export async function startWorker(
  project: Project,
  name: string,
  flags: string[],
  env: Record<string, string> = {},
) {
  const home = join(project.root, name);
  const worker = project.start(
    ["daemon", "start", "--foreground", "--lock-timeout", "4s", ...flags],
    {
      env: { DHELIX_E2E_HOME: home, ...env },
    },
  );
  project.onCleanup(() => worker.child.kill("SIGKILL") && worker.done);
  await eventually(() => worker.output.stderr).toContain("daemon started");
  return { ...worker, home };
}

/** The files under `root` that hold `text`. */
export function filesHolding(root: string, text: string): string[] {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text));
}
