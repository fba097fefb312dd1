import { statSync } from "node:fs";
import { join } from "node:path";
import { type Endpoint, PROMPT, post, withGateways } from "../borrowed-gateway.ts";
import {
  completion,
  Desk,
  inTurn,
  median,
  type Row,
  ratio,
  rounded,
  sendJson,
  serve,
  spread,
  timed,
} from "../measure.ts";
import { withAimock } from "../peers.ts";

export const CLIENTS = 16;
const STREAM_PAUSE_MS = 20;

const readCall = (nth: number): object => ({
  role: "assistant",
  content: null,
  tool_calls: [
    {
      id: `call_${nth}`,
      type: "function",
      function: { name: "file_read", arguments: `{"path":"src/file${nth}.js"}` },
    },
  ],
});

function fileText(nth: number, length: number): string {
  const line = (at: number): string =>
    `export const value${nth}x${at} = compute("item ${at}", ${nth * at});\n`;
  return Array.from({ length: length / 40 }, (_, at) => line(at))
    .join("")
    .slice(0, length);
}

/** The requests of one conversation that starts with `given` 2 KB files read, and reads one more each time. */
export function conversation(
  given: number,
  exchanges: number,
  addedBytes: number,
  stream = false,
): Buffer[] {
  const tools = [
    {
      type: "function",
      function: { name: "file_read", parameters: { properties: { path: { type: "string" } } } },
    },
  ];
  const messages: object[] = [
    { role: "system", content: "You are a coding agent." },
    { role: "user", content: PROMPT },
  ];
  const requests: Buffer[] = [];
  for (let nth = 0; nth < given + exchanges; nth++) {
    if (nth >= given) {
      requests.push(Buffer.from(JSON.stringify({ model: "m", stream, tools, messages })));
    }
    messages.push(readCall(nth), {
      role: "tool",
      tool_call_id: `call_${nth}`,
      content: fileText(nth, nth < given ? 1750 : addedBytes),
    });
  }
  return requests;
}

export async function converse(endpoint: Endpoint, requests: readonly Buffer[]): Promise<void> {
  for (const body of requests) await post(endpoint, body);
}

async function record(desk: Desk, requests: readonly Buffer[]): Promise<void> {
  const model = await serve((body, response) =>
    sendJson(response, completion(readCall(JSON.parse(body).messages.length / 2 - 1))),
  );
  await withGateways(desk, `run --record --base-url ${model}/v1`, 1, (all) =>
    Promise.all(all.map((one) => converse(one, requests))),
  );
}

export async function gatewayThroughput(): Promise<Row[]> {
  const desk = new Desk();
  const requests = conversation(40, 100, 120);
  await record(desk, requests);
  const perSecond = async (endpoints: Endpoint[]): Promise<number> =>
    (1000 * CLIENTS * requests.length) /
    (await timed(() => Promise.all(endpoints.map((one) => converse(one, requests)))));
  const { ours, theirs } = await inTurn(5, {
    ours: () => withGateways(desk, "run --mode replay --strict", CLIENTS, perSecond),
    theirs: () =>
      withAimock(PROMPT, (baseUrl) => perSecond(Array(CLIENTS).fill({ baseUrl, key: "dummy" }))),
  });
  const kilobytes = Math.round(median(requests.map(({ length }) => length)) / 1000);
  return [
    {
      work: `Gateway replay, ${kilobytes} KB requests, ${CLIENTS} clients`,
      ours: spread(ours, "a second"),
      baseline: `aimock: ${spread(theirs, "a second")}`,
      result: `${ratio(ours, theirs)}x as many`,
      goal: "at least 1x",
      met: ratio(ours, theirs) >= 1,
    },
  ];
}

export async function passThrough(): Promise<Row[]> {
  const chunk = (delta: object, finish: string | null): string =>
    `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`;
  const model = await serve((_body, response) => {
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .write(chunk({ content: "Do" }, null));
    setTimeout(
      () => response.end(`${chunk({ content: "ne." }, "stop")}data: [DONE]\n\n`),
      STREAM_PAUSE_MS,
    );
  });
  const desk = new Desk();
  const requests = conversation(40, 100, 120, true);
  const direct: number[] = [];
  const through: number[] = [];
  const gaps: number[] = [];
  await desk.withDaemon(() =>
    withGateways(desk, `enqueue --follow --base-url ${model}/v1`, 1, async (gateways) => {
      for (const body of requests) {
        direct.push((await post({ baseUrl: `${model}/v1`, key: "dummy" }, body)).first);
        for (const { first, last } of await Promise.all(
          gateways.map((gateway) => post(gateway, body)),
        )) {
          through.push(first);
          gaps.push(last - first);
        }
      }
    }),
  );
  const added = rounded(median(through) - median(direct));
  const isUnbuffered = median(gaps) > STREAM_PAUSE_MS / 2;
  return [
    {
      work: "Live first byte, 100 KB requests, journal on",
      ours: spread(through, "ms"),
      baseline: `a direct connection: ${spread(direct, "ms")}`,
      result: `${added} ms added; ${isUnbuffered ? "not buffered" : "buffered"}`,
      goal: "under 5 ms",
      met: added < 5 && isUnbuffered,
    },
  ];
}

export async function cassetteSize(): Promise<Row[]> {
  const desk = new Desk();
  const requests = conversation(0, 200, 1750);
  await record(desk, requests);
  const { size } = statSync(join(desk.dir, "recordings", "load", "lender", "m.json"));
  const last = requests.at(-1)?.length ?? 0;
  return [
    {
      work: "Cassette of 200 exchanges, each adding 2 KB",
      ours: `${Math.round(size / 1000)} KB`,
      baseline: `its last request: ${Math.round(last / 1000)} KB`,
      result: `${rounded(size / last)}x the size`,
      goal: "at most 1.5x",
      met: size / last <= 1.5,
    },
  ];
}
