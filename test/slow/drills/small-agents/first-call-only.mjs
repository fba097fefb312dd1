// It runs only the first call of a reply, and keeps only that call in the history.
import { main } from "./common.mjs";

await main({ callsOf: (reply) => reply.tool_calls?.slice(0, 1) ?? [] });
