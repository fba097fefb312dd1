import type { Transport } from "@dhelix-e2e/fixtures/gateway";
import type { WireId } from "@dhelix-e2e/fixtures/wire";
import type { AgentInstall } from "./agent.ts";
import { checksOf, type Suite } from "./suite.ts";

export interface Route {
  wire: WireId;
  transport: Transport;
}

/** A harness is an agent with its wire protocol fixed. Its id is the agent's, a dash, and one of these. */
export const ROUTES = {
  "responses-ws-v2": { wire: "responses", transport: "websocket" },
  responses: { wire: "responses", transport: "http" },
  messages: { wire: "messages", transport: "http" },
  chat: { wire: "chat_completion", transport: "http" },
} as const satisfies Record<string, Route>;

export const routeOf = (harnessId: string): Route | undefined =>
  Object.entries(ROUTES).find(([name]) => harnessId.endsWith(`-${name}`))?.[1];

/** Adds the check that a harness kept to its protocol, unless that alone would make the suite pass. */
export function withHarnessCheck(suite: Suite, { id, selector }: AgentInstall): Suite {
  const harness = selector[0] === "--harness" ? routeOf(id) : undefined;
  if (!harness || checksOf(suite).length === 0 || suite.turns.every(({ local }) => local))
    return suite;
  return { ...suite, checks: [...suite.checks, { type: "protocol_wire", ...harness }] };
}
