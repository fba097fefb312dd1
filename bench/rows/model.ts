import { spawn } from "node:child_process";
import { once } from "node:events";
import { shipped } from "../../packages/base/src/locations.ts";
import { type Endpoint, PROMPT } from "../borrowed-gateway.ts";
import { Desk, inTurn, type Row, ratio, spread, timed } from "../measure.ts";
import { AIMOCK_LIBRARY, withAimock } from "../peers.ts";
import { CLIENTS, conversation, converse } from "./gateway.ts";

/** A test's first moments, in a new process: it imports the model, starts it, and reads one reply. */
const firstReply = (start: string): string => `
  await fetch("data:,");
  const startedAt = performance.now();
  ${start}
  const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "Hi." }] });
  const reply = await (await fetch(url + "/chat/completions", { method: "POST", body })).json();
  if (reply.choices[0].message.content !== "Hello.") throw new Error("The reply is wrong.");
  console.log(performance.now() - startedAt);
  process.exit();`;

const OURS = `const { startModel } = await import(${JSON.stringify(shipped("dist", "test.js"))});
  const { url } = await startModel({ steps: [{ say: "Hello." }] });`;

const THEIRS = `const { LLMock } = await import(${JSON.stringify(AIMOCK_LIBRARY)});
  const url = (await new LLMock({ port: 0 }).onMessage("Hi.", { content: "Hello." }).start()) + "/v1";`;

export async function modelStart(): Promise<Row[]> {
  const desk = new Desk();
  const sample = (start: string) => async (): Promise<number> =>
    Number(await desk.node(["--input-type=module", "-e", firstReply(start)]));
  const { ours, theirs } = await inTurn(11, { ours: sample(OURS), theirs: sample(THEIRS) });
  return [
    {
      work: "`startModel`, from its import to its first reply",
      ours: spread(ours, "ms"),
      baseline: `aimock: ${spread(theirs, "ms")}`,
      result: `${ratio(theirs, ours)}x as fast`,
      goal: "at least 1x",
      met: ratio(theirs, ours) >= 1,
    },
  ];
}

/** The server must end with no error finding. */
async function withServe<T>(work: (baseUrl: string) => Promise<T>): Promise<T> {
  const desk = new Desk();
  desk.write("script.json", { turns: [{ steps: [{ read: "src/file.js", repeat: "forever" }] }] });
  const args = [shipped("bin", "dhelix-e2e.mjs"), "serve", "--script", "script.json"];
  const child = spawn(process.execPath, args, {
    cwd: desk.dir,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  const [line] = await Promise.race([once(child.stdout, "data"), exited]);
  const result = await work(`${line}`.trim()).finally(() => child.kill());
  const [code] = await exited;
  if (code !== 0) throw new Error(`serve exited with ${code}.`);
  return result;
}

const prompted = (body: Buffer, task: string): Buffer =>
  Buffer.from(`${body}`.replace(PROMPT, `${PROMPT} This is task ${task}.`));

async function served(work: string, taskOf: (client: number, nth: number) => string): Promise<Row> {
  const requests = conversation(40, 100, 120);
  const clients = Array.from({ length: CLIENTS }, (_, client) =>
    requests.map((body, nth) => prompted(body, taskOf(client, nth))),
  );
  async function perSecond(baseUrl: string): Promise<number> {
    const endpoint: Endpoint = { baseUrl, key: "dummy" };
    const ms = await timed(() => Promise.all(clients.map((own) => converse(endpoint, own))));
    return (1000 * CLIENTS * requests.length) / ms;
  }
  const { ours, theirs } = await inTurn(5, {
    ours: () => withServe(perSecond),
    theirs: () => withAimock(PROMPT, perSecond),
  });
  return {
    work: `\`serve\` with the rules on, 100 KB requests, ${work}`,
    ours: spread(ours, "a second"),
    baseline: `aimock: ${spread(theirs, "a second")}`,
    result: `${ratio(ours, theirs)}x as many`,
    goal: "at least 1x",
    met: ratio(ours, theirs) >= 1,
  };
}

export async function serveThroughput(): Promise<Row[]> {
  return [
    await served(`${CLIENTS} conversations`, (client) => `${client}`),
    await served("each of a new conversation", (client, nth) => `${client}-${nth}`),
  ];
}
