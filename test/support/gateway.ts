// A gateway in the test's own process, and a client for each protocol.

import { onTestFinished } from "vitest";
import { failedUncalibrated } from "../../packages/agents/src/dialects/known.ts";
import type { ModelReply } from "../../packages/fixtures/src/conversation.ts";
import { Exchanger } from "../../packages/fixtures/src/gateway/exchanger.ts";
import { type AuxiliaryRequest, startGateway } from "../../packages/fixtures/src/gateway/server.ts";
import type { Exchange, ReplySource } from "../../packages/fixtures/src/gateway/source.ts";
import { Redactor } from "../../packages/fixtures/src/redact.ts";
import { type LiveEndpoint, LiveSource } from "../../packages/fixtures/src/sources/live.ts";
import type { WireId } from "../../packages/fixtures/src/wire/protocol.ts";
import { protocolById } from "../../packages/fixtures/src/wire/registry.ts";

export const TOKEN = "session-token-0123456789";
export const KEY = "sk-real/key+0123456789abcdef";

export const said = (text: string): ModelReply => ({
  items: [{ kind: "assistant", text }],
  finish: "stop",
});

export async function openGateway(source: ReplySource, redactor = new Redactor([KEY])) {
  const exchanges: Exchange[] = [];
  const auxiliary: AuxiliaryRequest[] = [];
  const stops: unknown[] = [];
  const exchanger = new Exchanger({
    toolFailed: failedUncalibrated,
    source,
    redactor,
    onExchange: (exchange) => void exchanges.push(exchange),
    onStop: (reason) => stops.push(reason),
  });
  const gateway = await startGateway({
    exchanger,
    token: TOKEN,
    model: "real",
    onAuxiliary: (seen) => auxiliary.push(seen),
  });
  onTestFinished(() => gateway.close());

  /** Posts `body`, or else a greeting, as a client of that protocol would. */
  function post(
    wire: WireId,
    {
      stream = false,
      body = {} as object,
      headers = {},
      query = "",
      signal = null as AbortSignal | null,
    } = {},
  ) {
    const protocol = protocolById(wire);
    return fetch(`${gateway.url}/v1${protocol.endpoint("asked", stream)}${query}`, {
      method: "POST",
      headers: { ...protocol.authHeaders(TOKEN), ...headers },
      body:
        body instanceof Uint8Array ? body : JSON.stringify({ ...greeting(wire, stream), ...body }),
      signal,
    });
  }
  return { ...gateway, exchanger, exchanges, auxiliary, stops, post };
}

export function greeting(wire: WireId, stream = false) {
  const history = [{ role: "user", content: "Hi" }];
  if (wire === "gemini") return { contents: [{ role: "user", parts: [{ text: "Hi" }] }] };
  return { model: "asked", stream, [wire === "responses" ? "input" : "messages"]: history };
}

export async function openLiveGateway(endpoint: Pick<LiveEndpoint, "url"> & Partial<LiveEndpoint>) {
  const redactor = new Redactor([KEY]);
  const warnings: string[] = [];
  const source = new LiveSource(
    { model: "real", key: KEY, ...endpoint },
    redactor,
    ({ level, message }) => {
      if (level === "warning") warnings.push(message);
    },
  );
  return { ...(await openGateway(source, redactor)), warnings };
}

/** Reads a streamed response until its text holds `wanted`. */
export function textReader(response: Response) {
  const reader = (response.body as ReadableStream<Uint8Array>)
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let text = "";
  return async function until(wanted: string) {
    while (!text.includes(wanted)) {
      const { value, done } = await reader.read();
      if (done) throw new Error(`The stream ended without ${wanted}:\n${text}`);
      text += value;
    }
    return text;
  };
}
