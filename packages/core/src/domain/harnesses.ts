import { unknownName } from "@dhelix-e2e/base/input/suggest";
import type { Transport } from "@dhelix-e2e/fixtures/gateway/source";
import type { WireId } from "@dhelix-e2e/fixtures/wire/protocol";
import type { Suite } from "./suite.ts";

/** An agent with its wire protocol fixed. In a run, the harness's id is the agent's. */
export interface Harness {
  id: string;
  agent: string;
  wire: WireId;
  transport: Transport;
}

export const HARNESSES: readonly Harness[] = [
  { id: "codex-responses-ws-v2", agent: "codex", wire: "responses", transport: "websocket" },
  { id: "claude-messages", agent: "claude", wire: "messages", transport: "http" },
  { id: "opencode-responses", agent: "opencode", wire: "responses", transport: "http" },
  { id: "opencode-chat", agent: "opencode", wire: "chat_completion", transport: "http" },
  { id: "pi-responses", agent: "pi", wire: "responses", transport: "http" },
  { id: "pi-chat", agent: "pi", wire: "chat_completion", transport: "http" },
];

export const HARNESS_IDS: readonly string[] = HARNESSES.map(({ id }) => id);

export const harnessFor = (id: string): Harness | undefined =>
  HARNESSES.find((harness) => harness.id === id);

export const isHarness = (id: string): boolean => HARNESS_IDS.includes(id);

/** Resolves a value of `--harness`. Throws InputError. */
export function harnessIdsFor(selector: string): readonly string[] {
  if (selector === "all") return HARNESS_IDS;
  if (isHarness(selector)) return [selector];
  throw unknownName("harness", selector, [...HARNESS_IDS, "all"]);
}

/** Adds the check that a harness kept to its protocol, unless that alone would make the suite pass. */
export function withHarnessCheck(suite: Suite, agentId: string): Suite {
  const harness = harnessFor(agentId);
  const hasChecks = suite.checks.length > 0 || suite.turns.some(({ checks }) => checks.length > 0);
  if (!harness || !hasChecks || suite.turns.every(({ local }) => local)) return suite;
  const { wire, transport } = harness;
  return { ...suite, checks: [...suite.checks, { type: "protocol_wire", wire, transport }] };
}
