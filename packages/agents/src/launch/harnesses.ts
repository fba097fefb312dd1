import { unknownName } from "@dhelix-e2e/base/input";
import { ROUTES, type Route } from "@dhelix-e2e/core";

/** An agent with its wire protocol fixed. In a run, the harness's id is the agent's. */
export interface Harness extends Route {
  id: string;
  agent: string;
}

const harness = (agent: string, route: keyof typeof ROUTES): Harness => ({
  id: `${agent}-${route}`,
  agent,
  ...ROUTES[route],
});

export const HARNESSES: readonly Harness[] = [
  harness("codex", "responses-ws-v2"),
  harness("claude", "messages"),
  harness("opencode", "responses"),
  harness("opencode", "chat"),
  harness("pi", "responses"),
  harness("pi", "chat"),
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
