import { PLAIN_OUTPUT } from "@dhelix-e2e/core";
import { acp } from "./acp.ts";
import { codexAppServer } from "./codex-app-server.ts";
import { dhelixJson } from "./dhelix-json.ts";
import type { OutputProtocol } from "./output.ts";
import { piRpc } from "./pi-rpc.ts";
import { streamJson } from "./stream-json.ts";

/** Standard output is the reply, and a clean exit ends the turn. */
export const plainText = {
  id: PLAIN_OUTPUT,
  parse: (line) => [{ type: "text", text: `${line}\n` }],
} satisfies OutputProtocol;

export const OUTPUT_PROTOCOLS: readonly OutputProtocol[] = [
  plainText,
  dhelixJson,
  streamJson,
  acp,
  codexAppServer,
  piRpc,
];
