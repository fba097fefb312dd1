// Sessions on two workers while workers, Redis and the model fail. `npm run soak`; docs/testing.md has the method.
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { Redis } from "ioredis";
import { expect, test } from "vitest";
import { RunRecords } from "../../apps/daemon/src/queue/records.ts";
import {
  createQueueProject,
  filesHolding,
  KEY,
  startNotesModel,
  startSharedRedis,
  startWorker,
} from "../support/queue.ts";

const SESSIONS = Number(process.env.SOAK_SESSIONS ?? 1000);
const FAULTS = Number(process.env.SOAK_FAULTS ?? 56);
const SEED = Number(process.env.SOAK_SEED ?? 1);
/** The part of the run over which the faults are spread. */
const FAULTY_SHARE = 0.8;
/** Longer than the workers' lock of 4 s and the check for stalled jobs that follows. */
const PAST_LOCK_MS = 7000;
/** Longer than the agent's own retries. */
const OUTAGE_MS = 6000;
/** A silent service shows only when a turn runs out of time. */
const TURN_LIMIT = "20s";

function seededRandom(seed: number) {
  let state = seed % 2_147_483_647 || 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

function processesIn(root: string): string[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8");
      const traces = [
        command,
        readFileSync(`/proc/${pid}/mountinfo`, "utf8"),
        readlinkSync(`/proc/${pid}/cwd`),
      ];
      return /^\d+$/.test(pid) && traces.some((trace) => trace.includes(root))
        ? [`${pid} ${command.slice(0, 80)}`]
        : [];
    } catch {
      return [];
    }
  });
}

const megabytesOf = (pid?: number) =>
  Math.round(
    Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024,
  );

/** Judges from the model's side: a reply is finished once a later request of its conversation carries it. */
async function startAuditingModel(random: () => number) {
  const audit = {
    furthest: new Map<string, number>(),
    askedAgain: [] as string[],
    errorsDue: 0,
    errors: 0,
    /** While set, it answers every request. */
    trouble: undefined as ((response: ServerResponse) => void) | undefined,
  };
  const spared = new Set<string>();
  const ending = new Set<string>();
  let letAllEnd = () => {};
  const allMayEnd = new Promise<void>((resolve) => {
    letAllEnd = resolve;
  });
  const model = await startNotesModel(async ({ chat, step }, _request, response) => {
    if (step < (audit.furthest.get(chat) ?? 0)) audit.askedAgain.push(`${chat} step ${step}`);
    else if (step > 0) audit.furthest.set(chat, step);
    await delay(random() * 40);
    if (audit.trouble) {
      audit.errors++;
      audit.trouble(response);
      await once(response, "close");
      return {};
    }
    // However fast the machine, the run outlasts its faults.
    if (step === 3 && ending.size < SESSIONS * FAULTY_SHARE) ending.add(chat);
    if (step === 3 && !ending.has(chat)) await allMayEnd;
    // One error for a conversation, which its agent's own retries get past.
    if (audit.errorsDue === 0 || step === 0 || spared.has(chat)) return undefined;
    spared.add(chat);
    audit.errorsDue--;
    const status = [429, 500, 0][audit.errors++ % 3];
    if (status === 0) response.destroy();
    else {
      response
        .writeHead(status, { "retry-after-ms": "20" })
        .end(`{"error":{"message":"Try again with ${KEY}."}}`);
    }
    return {};
  });
  return { ...model, audit, letAllEnd };
}

test(`${SESSIONS} sessions through ${FAULTS} faults`, {
  timeout: 300_000 + SESSIONS * 5000,
}, async () => {
  const random = seededRandom(SEED * 7919);
  const began = performance.now();
  const project = createQueueProject();
  const redis = await startSharedRedis(project);
  const model = await startAuditingModel(seededRandom(SEED));
  const logs: { stderr: string }[] = [];
  const launch = async (at: number) => {
    const worker = await startWorker(project, `worker-${at}`, ["--concurrency", "2"], {
      DHELIX_E2E_REDIS_URL: redis.url,
      OPENAI_API_KEY: KEY,
    });
    logs.push(worker.output);
    return worker;
  };
  const workers = [await launch(0), await launch(1)];
  const where = ["--redis", redis.url];
  const flags = [
    ...model.flags,
    "--api-key-env",
    "OPENAI_API_KEY",
    ...where,
    "--repeat",
    `${SESSIONS}`,
    "--concurrency",
    "4",
  ];
  const run = await project.enqueue([...flags, "--turn-timeout", TURN_LIMIT], {
    OPENAI_API_KEY: KEY,
  });

  const client = new Redis(redis.url, { maxRetriesPerRequest: null, retryStrategy: () => 100 }).on(
    "error",
    () => {},
  );
  project.onCleanup(() => client.disconnect());
  const records = new RunRecords(client, run);
  const ids = (await records.manifest()).sessions.map(({ id }) => id);
  const memory: number[] = [];
  async function untilResults(count: number) {
    for (;;) {
      const recordOf = await records.sessions();
      const results = ids.filter((id) => recordOf(id).verdict).length;
      if (results >= ((memory.length + 1) * SESSIONS) / 10) {
        memory.push(megabytesOf(workers[0].child.pid));
      }
      if (results >= count) return;
      await delay(200);
    }
  }

  async function troubleTheService(how: (response: ServerResponse) => void) {
    model.audit.trouble = how;
    await delay(OUTAGE_MS);
    model.audit.trouble = undefined;
  }
  const refusing = (status: number, headers: object) => (response: ServerResponse) =>
    response
      .writeHead(status, { ...headers })
      .end('{"error":{"message":"Quota exceeded for now."}}');

  const faults = {
    async "worker killed"(at: number) {
      workers[at].child.kill("SIGKILL");
      await workers[at].done;
      workers[at] = await launch(at);
    },
    async "worker paused"(at: number) {
      workers[at].child.kill("SIGSTOP");
      await delay(PAST_LOCK_MS);
      workers[at].child.kill("SIGCONT");
    },
    async "Redis killed"(at: number) {
      await redis.kill();
      await delay(at === 0 ? 300 : PAST_LOCK_MS);
      await redis.restart();
    },
    async "upstream errors"() {
      model.audit.errorsDue += 3;
    },
    "service down": () => troubleTheService(refusing(503, { "retry-after-ms": "20" })),
    "service throttling": () => troubleTheService(refusing(429, { "retry-after": "1" })),
    "service silent": () => troubleTheService(() => undefined),
  };
  const kinds = Object.keys(faults) as (keyof typeof faults)[];
  const order = Array.from({ length: FAULTS }, (_, at) => ({
    kind: kinds[at % kinds.length],
    rank: random(),
  }));
  let struckMidRun = 0;
  for (const [at, { kind }] of order.sort((a, b) => a.rank - b.rank).entries()) {
    await untilResults(Math.floor(((at + 0.5) * SESSIONS * FAULTY_SHARE) / FAULTS));
    await delay(random() * 400);
    if (!(await records.head())?.finished) struckMidRun++;
    await faults[kind](random() < 0.5 ? 0 : 1);
  }
  model.letAllEnd();
  await untilResults(SESSIONS);

  const tail = await project.cli(["tail", run, ...where]);
  const eventsOfAll = await Promise.all(
    ids.map(async (id) => (await records.eventLines(id)).map((line) => JSON.parse(line))),
  );
  const resumed = eventsOfAll.filter(([start]) => start.resumed).length;
  const log = logs.map(({ stderr }) => stderr).join("");
  const announced = [...log.matchAll(/"session":"([^"]+)".*"session ended"/g)].map(([, id]) => id);
  for (const { child } of workers) child.kill("SIGTERM");
  await Promise.all([...workers.map(({ done }) => done), client.quit()]);
  await redis.kill();

  const { furthest, askedAgain, errors } = model.audit;
  console.log({
    sessions: SESSIONS,
    faults: struckMidRun,
    seed: SEED,
    resumed,
    upstreamErrors: errors,
    requests: model.requests.length,
    inFlightAtAFault: model.requests.length - errors - SESSIONS * 4,
    finishedRepliesAskedAgain: askedAgain.length,
    workerMegabytesByTenth: memory.join(" "),
    seconds: Math.round((performance.now() - began) / 1000),
  });
  expect(struckMidRun).toBe(FAULTS);
  const results = eventsOfAll.map((events) => events.filter(({ type }) => type === "session_end"));
  expect(
    results.filter(
      (ends) => ends.length !== 1 || ends[0].verdict !== "passed" || ends[0].journalDiverged,
    ),
  ).toEqual([]);
  expect(new Set(announced).size).toBe(announced.length);
  expect(tail.code).toBe(0);
  expect(askedAgain).toEqual([]);
  // A session that began again from nothing would have had a second conversation.
  expect(furthest.size).toBe(SESSIONS);
  if (FAULTS >= kinds.length) expect(Math.min(resumed, errors)).toBeGreaterThan(0);
  expect(processesIn(project.root)).toEqual([]);
  expect([
    ...filesHolding(project.root, KEY),
    ...(log.includes(KEY) ? ["a worker's log"] : []),
  ]).toEqual([]);
});
