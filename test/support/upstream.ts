// A model service of any protocol on loopback, for tests of pass-through and translation.

import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type RequestListener,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { JsonObject } from "../../packages/base/src/json.ts";
import type { ActionEncoder, Script } from "../../packages/fixtures/src/actions.ts";
import type { ModelReply, ModelRequest } from "../../packages/fixtures/src/conversation.ts";
import { contentOf } from "../../packages/fixtures/src/conversation.ts";
import { httpSink } from "../../packages/fixtures/src/gateway/http-sink.ts";
import type {
  StreamEvent,
  WireId,
  WireProtocol,
} from "../../packages/fixtures/src/wire/protocol.ts";
import { protocolById } from "../../packages/fixtures/src/wire/registry.ts";

export interface UpstreamCall {
  url: string;
  headers: IncomingHttpHeaders;
  body: JsonObject;
  request: ModelRequest;
}

/** Returns a reply, or nothing when it deals with `response` itself. */
export type Responder = (
  request: ModelRequest,
  response: ServerResponse,
) => ModelReply | undefined | Promise<ModelReply | undefined>;

/** Serves `listener` until the test ends, and returns its origin. */
export async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A reply as a model streams it, in fragments of `size` code units. */
export function fragmented(
  protocol: WireProtocol,
  reply: ModelReply,
  request: ModelRequest,
  size: number,
  id = "1",
) {
  const writer = protocol.streamWriter(request, id);
  const events: StreamEvent[] = writer.begin();
  for (const item of reply.items) {
    events.push(...writer.open(item));
    const text = contentOf(item);
    for (let at = 0; at < text.length; at += size) {
      events.push(...writer.append(text.slice(at, at + size)));
    }
    events.push(...writer.close(item));
  }
  return [...events, ...writer.end(reply)];
}

/** Speaks only `type`; a request in another protocol gets a 404. `url` is its API root. */
export async function startUpstream(type: WireId, respond: Responder) {
  const protocol = protocolById(type);
  const calls: UpstreamCall[] = [];
  const origin = await serve(async (incoming, response) => {
    const { url = "", headers } = incoming;
    const [path = ""] = url.split("?");
    const sink = httpSink(response);
    if (!protocol.handles(path)) {
      return sink.whole(protocol.encodeError(404, `This service speaks only ${type}.`));
    }
    try {
      const body = (await json(incoming)) as JsonObject;
      const request = protocol.decodeRequest(body, path);
      const id = `up${calls.push({ url, headers, body, request })}`;
      const given = await respond(request, response);
      if (!given) return;
      const reply = { usage: { inputTokens: 100, outputTokens: 10, cachedTokens: 0 }, ...given };
      if (!request.stream) return sink.whole(protocol.encodeReply(reply, request, id));
      sink.open({ status: 200 });
      const sound = reply.error === undefined;
      const events = sound
        ? fragmented(protocol, reply, request, 7, id)
        : protocol.encodeReply(reply, request, id).events;
      for (const event of events ?? []) sink.event(event);
      sink.end();
    } catch (error) {
      sink.whole(protocol.encodeError(400, String(error)));
    }
  });
  return { url: `${origin}/v1`, calls };
}

/**
 * Plays a suite's script, finding its place from the request alone: the turn by the newest of `prompts` that it
 * holds, and the step by the results since. Calls to `freeText` tools are wrapped where translation has wrapped the tool.
 */
export function playScript(
  script: Script,
  prompts: string[],
  encode: ActionEncoder,
  freeText = ["apply_patch", "exec"],
) {
  const isWrapped = ({ name, parameters }: ModelRequest["tools"][number]) =>
    freeText.includes(name) && String(parameters?.required) === "input";
  return ({ items, tools }: ModelRequest): ModelReply => {
    const says = (prompt: string) =>
      items.findLastIndex((item) => item.kind === "user" && item.text.includes(prompt.trim()));
    const turn = prompts.findLastIndex((prompt) => says(prompt) >= 0);
    let results = items
      .slice(says(prompts[turn] ?? ""))
      .filter(({ kind }) => kind === "tool_result").length;
    const step = script[turn]?.find(({ actions }) => {
      results -= actions.length;
      return results < 0 || actions.length === 0;
    });
    if (!step || tools.length === 0) {
      return { items: [{ kind: "assistant", text: "OK" }], finish: "stop" };
    }
    const offered = tools.map((tool) =>
      isWrapped(tool) ? { ...tool, parameters: undefined } : tool,
    );
    const calls = step.actions.map((action, nth) => {
      const call = encode(action, offered);
      if (!call) throw new Error(`No offered tool can ${action.verb}.`);
      const wrap = tools.some((tool) => tool.name === call.name && isWrapped(tool));
      const args = wrap ? JSON.stringify({ input: call.arguments }) : call.arguments;
      return {
        kind: "tool_call",
        id: `call_${items.length}_${nth}`,
        name: call.name,
        arguments: args,
      } as const;
    });
    const said = step.say ? [{ kind: "assistant", text: step.say } as const] : [];
    return { items: [...said, ...calls], finish: calls.length > 0 ? "tool_calls" : "stop" };
  };
}
