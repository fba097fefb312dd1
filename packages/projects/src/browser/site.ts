import { posix } from "node:path";
import type { HttpRequest, RelayClient, Reply } from "../acceptance/relay-client.ts";

const MEDIA_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** The server alone, or a built front end that stands before it as a development proxy would. */
export interface Site {
  relay: RelayClient;
  /** `dir` is the folder of built files that is served at `/`. Requests under `api` go to the server. */
  frontEnd?: { dir: string; api: string };
  built: ReadonlyMap<string, Buffer>;
}

/** Answers a page's request. The reply's body is in base64. */
export async function serve(
  { relay, frontEnd, built }: Site,
  request: HttpRequest,
): Promise<Reply> {
  if (!frontEnd || request.path.startsWith(frontEnd.api)) {
    return relay.ask({ do: "request", request, encoding: "base64" });
  }
  const [wanted = "/"] = request.path.split("?");
  const path = posix.extname(wanted) === "" ? "index.html" : wanted;
  const content = built.get(posix.join(frontEnd.dir, path));
  if (!content || request.method !== "GET") return { status: 404 };
  const type = MEDIA_TYPES[posix.extname(path)] ?? "application/octet-stream";
  return { status: 200, headers: { "content-type": type }, body: content.toString("base64") };
}
