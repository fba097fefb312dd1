// A chat-completions service on loopback: the one thing that tests may script.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface SeenRequest {
  url: string;
  headers: IncomingHttpHeaders;
  body: { model: string; stream?: boolean; messages: { role: string; content: string }[] };
}

export const say = (content: string) => ({ role: "assistant", content });

export const callTool = (name: string, args: object, id = `call_${name}`) => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
});

/** `reply` returns an assistant message, or nothing when it deals with `response` itself. */
export async function startModel(
  reply: (request: SeenRequest, response: ServerResponse) => unknown,
) {
  const requests: SeenRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => undefined);
    if (!body) return;
    const request = { url: incoming.url, headers: incoming.headers, body } as SeenRequest;
    requests.push(request);
    const message = (await reply(request, response)) as { tool_calls?: unknown } | undefined;
    if (!message || response.headersSent) return;
    const choices = [
      { index: 0, message, finish_reason: message.tool_calls ? "tool_calls" : "stop" },
    ];
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(
      JSON.stringify({
        id: "chatcmpl-1",
        object: "chat.completion",
        model: request.body.model,
        choices,
        usage,
      }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests };
}
