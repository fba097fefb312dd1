/** For `expect.extend` in Vitest or Jest. A matcher that is given the wrong thing throws, so that `.not` cannot pass on it. */
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Report, SessionReport } from "@dhelix-e2e/reports";
import { describeFailure, describeTurn, indented, viewHint } from "./explain.ts";
import type { ToolCall, Turn } from "./session-types.ts";

const MAX_SESSIONS_SHOWN = 5;

/** What `expect` gains from `matchers`. */
export interface AgentMatchers<Result = void> {
  /** For a report, or one of its sessions. */
  toHavePassed(): Result;
  /** For a turn. `tool` is the agent's name for it, or a kind such as `write`. `input` is some of its arguments. */
  toHaveCalledTool(tool: string, input?: Record<string, unknown>): Result;
  /** For a turn. */
  toHaveChangedFile(path: string, change?: Turn["changes"][number]["change"]): Result;
  /** For a turn, a report, one of its sessions, or a model. `severity` is the mildest that counts. Default: `error`. */
  toHaveNoFindings(severity?: "error" | "warning"): Result;
}

interface Outcome {
  pass: boolean;
  message(): string;
}

/** Both runners compare with their asymmetric matchers through this. */
interface MatcherContext {
  equals?(a: unknown, b: unknown): boolean;
}

function having<Shape>(received: unknown, field: string, wanted: string): Shape {
  if (Array.isArray(Object(received)[field])) return received as Shape;
  const hint = typeof Object(received).then === "function" ? " It is a promise, so await it." : "";
  throw new TypeError(`The value given to expect must be ${wanted}.${hint}`);
}

function requireText(given: unknown, what: string): void {
  if (typeof given !== "string" || given === "") throw new TypeError(`${what} must be text.`);
}

function requireOneOf(given: unknown, valid: readonly string[], what: string): void {
  if (given === undefined || valid.includes(given as string)) return;
  throw new TypeError(`${what} must be one of ${valid.join(", ")}, not ${JSON.stringify(given)}.`);
}

function aboutTurn(turn: Turn, pass: boolean, deed: string): Outcome {
  const message = (): string =>
    `Expected the agent ${pass ? "not " : ""}to have ${deed}.\n\n${describeTurn(turn)}`;
  return { pass, message };
}

const isReport = (received: unknown): received is Report =>
  Array.isArray(Object(received).sessions);

function toHavePassed(received: unknown): Outcome {
  const whole = isReport(received)
    ? received
    : having<SessionReport>(received, "turns", "a report");
  const sessions = isReport(whole) ? whole.sessions : [whole];
  const pass = whole.verdict === "passed";
  function message(): string {
    if (pass) return "Expected it not to pass, but it passed.";
    const failed = sessions.filter(({ verdict }) => verdict !== "passed");
    return [
      `Expected a pass, but ${failed.length} of ${sessions.length} sessions did not pass.`,
      ...failed.slice(0, MAX_SESSIONS_SHOWN).map(describeFailure),
      ...(isReport(whole) ? [viewHint(whole.runId)] : []),
    ].join("\n\n");
  }
  return { pass, message };
}

function toHaveCalledTool(
  this: MatcherContext,
  received: unknown,
  tool: string,
  input?: Record<string, unknown>,
): Outcome {
  const turn = having<Turn>(received, "toolCalls", "a turn");
  requireText(tool, "The tool's name or kind");
  const equals = this.equals ?? isDeepStrictEqual;
  const isTool = ({ name, actions }: ToolCall): boolean =>
    name === tool || actions.some(({ kind }) => kind === tool);
  const hasInput = (call: ToolCall): boolean =>
    Object.entries(input ?? {}).every(([name, value]) => equals(call.input[name], value));
  const pass = turn.toolCalls.some((call) => isTool(call) && hasInput(call));
  return aboutTurn(turn, pass, `called ${tool}${input ? ` with ${JSON.stringify(input)}` : ""}`);
}

function toHaveChangedFile(received: unknown, path: string, change?: string): Outcome {
  const turn = having<Turn>(received, "changes", "a turn");
  requireText(path, "The file's path");
  requireOneOf(change, ["created", "modified", "deleted"], "The change");
  const wanted = posix.normalize(path);
  if (/^(\/|\.\.\/)/.test(wanted)) {
    throw new TypeError(`The path must be relative to the workspace and within it, not ${path}.`);
  }
  const pass = turn.changes.some(
    (one) => one.path === wanted && one.change === (change ?? one.change),
  );
  return aboutTurn(turn, pass, `${change ?? "changed"} ${path}`);
}

function toHaveNoFindings(received: unknown, severity: string = "error"): Outcome {
  requireOneOf(severity, ["error", "warning"], "The severity");
  const { url, requests } = Object(received);
  if (url !== undefined && requests?.length === 0) {
    throw new TypeError(
      "The model got no request, so no rule was applied. Is the agent using its URL?",
    );
  }
  const holders = isReport(received)
    ? received.sessions
    : [having<Pick<Turn, "findings">>(received, "findings", "a turn, a report or a model")];
  const found = holders
    .flatMap(({ findings = [] }) => findings)
    .filter((finding) => severity !== "error" || finding.severity === "error");
  const lines = found.map(({ rule, turn, exchange, message, evidence = "" }) =>
    `${rule} in turn ${turn}, exchange ${exchange}: ${message}\n${indented(evidence)}`.trimEnd(),
  );
  const message = (): string =>
    found.length === 0
      ? "Expected a finding, but the rules found none."
      : `Expected no finding, but the rules found:\n${indented(lines.join("\n"))}`;
  return { pass: found.length === 0, message };
}

export const matchers: Record<
  keyof AgentMatchers,
  // biome-ignore lint/suspicious/noExplicitAny: the runners' own types for a matcher take any.
  (received: unknown, ...expected: any[]) => Outcome
> = { toHavePassed, toHaveCalledTool, toHaveChangedFile, toHaveNoFindings };
