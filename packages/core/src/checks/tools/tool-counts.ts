import { isTypoOf, nonEmptyText } from "@dhelix-e2e/base/input";
import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { TOOL_KINDS, type ToolKind } from "../../analysis/shell/tool-action.ts";
import type { ToolUse, TurnRecord } from "../../domain/summary.ts";
import { defineCheck, failed, passed, unverified } from "../kit/check.ts";
import { firstFew } from "../kit/source-files.ts";
import { placeOf } from "../kit/steps.ts";

/** Old turn files name dhelix's tools. Each stands for its kind, so that those files serve any agent. */
const KINDS_BY_OLD_NAME = new Map<string, ToolKind>([
  ["file_read", "read"],
  ["file_write", "write"],
  ["file_edit", "edit"],
  ["bash_exec", "run"],
  ["grep_search", "search"],
  ["glob_search", "list"],
]);

/** Plausible names of tools that are one letter from a kind. */
const LOOK_ALIKES = new Set(["exit", "head", "lint"]);

/** A misspelt name would match no call, and so pass for ever. */
function misspelling(tool: string | undefined): string | undefined {
  if (tool === undefined || KINDS_BY_OLD_NAME.has(tool)) return undefined;
  const name = tool.toLowerCase();
  if (LOOK_ALIKES.has(name)) return undefined;
  const meant =
    [...KINDS_BY_OLD_NAME.keys()].find((old) => distance(old, tool) <= 2) ??
    TOOL_KINDS.find((kind) => isTypoOf(name, kind));
  return meant && `names the tool "${tool}". Did you mean "${meant}"?`;
}

function callsOf(scope: readonly TurnRecord[], tool: string | undefined): ToolUse[] {
  const uses = scope.flatMap((turn) => turn.toolUses);
  if (tool === undefined) return uses;
  const kind = KINDS_BY_OLD_NAME.get(tool) ?? tool;
  return uses.filter(
    ({ name, actions }) =>
      name.toLowerCase() === tool.toLowerCase() || actions.some((one) => one.kind === kind),
  );
}

const described = (calls: readonly ToolUse[]): string =>
  firstFew(calls.map((use) => `${use.name} in ${placeOf(use)}`));
const reachedModel = (scope: readonly TurnRecord[]): boolean =>
  scope.some(({ exchanges }) => exchanges.length > 0);

export const noToolNamed = defineCheck({
  type: "no_tool_named",
  isGuard: true,
  description: "There was no call of a tool.",
  fields: { tool: nonEmptyText.describe("The tool's name, or its kind as in `tool_sequence`.") },
  problem: ({ tool }) => misspelling(tool),
  run({ tool }, { scope, agent }) {
    const calls = callsOf(scope, tool);
    if (calls.length > 0) return failed(`expected no call of ${tool}, found ${described(calls)}`);
    return agent?.direct || reachedModel(scope)
      ? passed(`${tool} was not called`)
      : failed("no exchange was seen, so calls are unknown");
  },
});

const count = z.int().nonnegative().optional();

export const toolCallCount = defineCheck({
  type: "tool_call_count",
  description: "The number of calls is in a range. It needs `max`, or a `min` above 0.",
  fields: {
    tool: nonEmptyText.optional().describe("The name or kind of the tool. By default, any."),
    min: count.describe("The fewest calls."),
    max: count.describe("The most calls."),
    succeeded: z
      .boolean()
      .optional()
      .describe("With `true`, only the calls that worked count, and with `false` only the others."),
  },
  problem({ tool, min = 0, max }) {
    if (min === 0 && max === undefined) return 'needs "max", or a "min" above 0';
    return max !== undefined && min > max ? 'has "min" above "max"' : misspelling(tool);
  },
  run({ tool, min = 0, max, succeeded }, { scope, agent }) {
    if (!agent?.direct && !reachedModel(scope)) {
      return failed("no exchange was seen, so calls are unknown");
    }
    const calls = callsOf(scope, tool).filter(
      ({ result }) => succeeded === undefined || succeeded === (result?.failed === false),
    );
    const which = succeeded === undefined ? "" : `${succeeded ? "successful" : "failed"} `;
    const subject = `${which}calls of ${tool ?? "any tool"}`;
    const data = { calls: calls.length };
    if (calls.length >= min && calls.length <= (max ?? calls.length)) {
      return passed(`${subject}: ${calls.length}`, data);
    }
    const range = max === undefined ? `at least ${min}` : `${min} to ${max}`;
    const found = calls.length > 0 ? `${calls.length}: ${described(calls)}` : "0";
    return failed(`expected ${range} ${subject}, found ${found}`, data);
  },
});

export const exchangeCount = defineCheck({
  type: "exchange_count",
  isGuard: true,
  description: "No turn took too many exchanges. Side requests do not count.",
  fields: { max: z.int().positive().describe("The most exchanges in a turn.") },
  run({ max }, { scope, agent }) {
    if (agent?.direct) {
      return unverified("the agent bypasses the gateway, so its exchanges are unknown");
    }
    if (!reachedModel(scope)) return failed("no exchange was seen");
    const usedIn = (turn: TurnRecord): number => turn.exchanges.filter(({ side }) => !side).length;
    const over = scope.filter((turn) => usedIn(turn) > max);
    if (over.length > 0) {
      const found = over.map((turn) => `${usedIn(turn)} in turn ${turn.index}`);
      return failed(`expected at most ${max} exchanges a turn, found ${firstFew(found)}`);
    }
    const most = Math.max(...scope.map(usedIn));
    return passed(`the longest turn took ${most} exchanges; the limit is ${max}`);
  },
});
