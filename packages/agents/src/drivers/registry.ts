import { acp } from "./acp.ts";
import { codexAppServer } from "./codex-app-server.ts";
import { dhelixJson } from "./dhelix-json.ts";
import { piRpc } from "./pi-rpc.ts";
import type { OutputProtocol } from "./protocol.ts";
import { streamJson } from "./stream-json.ts";
import { plainText } from "./text.ts";

export const OUTPUT_PROTOCOLS: readonly OutputProtocol[] = [
  plainText,
  dhelixJson,
  streamJson,
  acp,
  codexAppServer,
  piRpc,
];
