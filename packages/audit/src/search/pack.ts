/** Writes cases of one subject as one suite, since starting the agent is what costs. */
import { asObjects, groupBy, isObject, type JsonObject, sha256 } from "@dhelix-e2e/base";
import type { AgentDriver } from "@dhelix-e2e/core";
import { type Case, draftOf, idOf } from "./cases.ts";
import { LAWS, type Part } from "./subject.ts";

/** Fewer than any agent allows itself in a turn. */
const STEPS_PER_TURN = 24;

export const markOf = (index: number): string => `job${String(index + 1).padStart(3, "0")}`;

function merged(into: unknown, more: unknown): unknown {
  if (Array.isArray(into) && Array.isArray(more)) return [...new Set([...into, ...more])];
  if (!isObject(into) || !isObject(more)) return more ?? into;
  const keys = Object.keys({ ...into, ...more });
  return Object.fromEntries(keys.map((key) => [key, merged(into[key], more[key])]));
}

type Written = Omit<Part, "turns" | "checks"> & Record<"turns" | "checks", JsonObject[]>;

/** The case's part, with its name on each turn and check. */
function partOf(one: Case, mark: string, agent: AgentDriver): Written {
  const id = idOf(one);
  const { turns, checks, ...rest } = one.subject.part(draftOf(one), mark, agent);
  const own = (some: unknown, mark?: string): JsonObject[] =>
    asObjects(some).map((check) => ({ case: id, mark, ...check }));
  return {
    ...rest,
    turns: asObjects(turns).map((turn) => ({ name: id, ...turn, checks: own(turn.checks) })),
    checks: own(checks, mark),
  };
}

function sharedTurns(parts: readonly Written[]): JsonObject[] {
  let turn = 0;
  let filled = 0;
  const turnOf = ({ steps = [] }: Part): number => {
    filled += steps.length;
    if (filled <= STEPS_PER_TURN) return turn;
    filled = steps.length;
    return ++turn;
  };
  return groupBy(parts, turnOf).map((some, at) => ({
    prompt: `Do the jobs of batch ${at + 1}.`,
    steps: [...some.flatMap(({ steps = [] }) => steps), { say: `Batch ${at + 1} is done.` }],
    checks: some.flatMap(({ checks }) => checks),
  }));
}

/** The last turn shows that the conversation goes on, and what the model still knows. */
function ownTurns(parts: readonly Written[]): JsonObject {
  const closing = { prompt: "Are you still there?", steps: [{ say: "Yes, I am." }] };
  const turns = [...parts.flatMap((part) => part.turns), closing];
  return { turns, checks: parts.flatMap(({ checks }) => checks) };
}

/** The content of a suite file. Equal contents have equal ids. */
export function suiteOf(
  cases: readonly [Case, ...Case[]],
  agent: AgentDriver,
): JsonObject & { id: string } {
  const [{ subject, traits }] = cases;
  const parts = cases.map((one, at) => partOf(one, markOf(at), agent));
  const content = {
    kind: "drill",
    description: LAWS[subject.law],
    harm: subject.harm,
    rank: subject.rank,
    ...(parts
      .map(({ suite }) => suite)
      .reduce(merged, { limits: { idleTimeout: "15s" } }) as JsonObject),
    files: Object.assign({}, ...parts.map(({ files }) => files)),
    ...(parts[0]?.steps ? { turns: sharedTurns(parts) } : ownTurns(parts)),
  };
  const name = [subject.id, ...(cases.length === 1 ? traits : ["cases"])].join("-").slice(0, 48);
  const text = JSON.stringify(content);
  const id = `${name.replace(/[^a-z\d]+/g, "-").replace(/-$/, "")}-${sha256(text).slice(0, 6)}`;
  return { formatVersion: 1, id, ...JSON.parse(text) };
}
