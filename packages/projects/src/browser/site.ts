import { posix } from "node:path";
import type { RelayClient } from "../acceptance/relay-client.ts";
import type { PageSource } from "./tab.ts";

const REQUEST_TIMEOUT_MS = 60_000;

const MEDIA_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export interface FrontEnd {
  /** The folder of built files that is served at `/`. */
  dir: string;
  /** The path under which requests go to the server. */
  api: string;
}

/** The server alone, or a built front end that stands before it as a development proxy would. */
export function siteOf(
  relay: RelayClient,
  frontEnd: FrontEnd | undefined,
  built: ReadonlyMap<string, Buffer>,
): PageSource {
  return async (request) => {
    if (!frontEnd || request.path.startsWith(frontEnd.api)) {
      return relay.ask({
        do: "request",
        request,
        encoding: "base64",
        timeoutMs: REQUEST_TIMEOUT_MS,
      });
    }
    const [wanted = "/"] = request.path.split("?");
    const path = posix.extname(wanted) === "" ? "index.html" : wanted;
    const content = built.get(posix.join(frontEnd.dir, path));
    if (!content || request.method !== "GET") return { status: 404 };
    const type = MEDIA_TYPES[posix.extname(path)] ?? "application/octet-stream";
    return { status: 200, headers: { "content-type": type }, body: content.toString("base64") };
  };
}
