import { PLAIN_OUTPUT } from "@dhelix-e2e/core";
import type { OutputProtocol } from "./protocol.ts";

/** Standard output is the reply, and a clean exit ends the turn. */
export const plainText = {
  id: PLAIN_OUTPUT,
  parse: (line) => [{ type: "text", text: `${line}\n` }],
} satisfies OutputProtocol;
