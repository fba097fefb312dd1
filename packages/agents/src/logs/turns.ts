/** Folds a log's entries into turns, and says with the known dialects what each call did. */
import { posix } from "node:path";
import { asObject, groupBy, isObject, parseJson } from "@dhelix-e2e/base";
import { actionsOf, type LoggedCall, type LoggedTurn, type ToolDialect } from "@dhelix-e2e/core";
import type { ToolAction } from "@dhelix-e2e/core/checks";
import { separateContext, type ToolCallItem } from "@dhelix-e2e/fixtures";
import { KNOWN_FORMS } from "../dialects/known.ts";
import { ROLES, rulesOf, tableDialect } from "../dialects/table.ts";
import { KNOWN_TOOLS } from "../dialects/tools.ts";
import { changesOf } from "./changes.ts";
import { excerptOfCommand, excerptOfRead } from "./excerpts.ts";
import type { LogEntry, LoggedResult } from "./format.ts";

/** Codex's failures that no other agent's forms cover. */
const known = tableDialect(
  KNOWN_TOOLS,
  /^(?:apply_patch verification failed|Script failed|\{"output":.*"exit_code":[1-9])/,
);
const WENT_TO_BACKGROUND = new RegExp(KNOWN_FORMS.background?.started?.join("|") ?? "(?!)");

/** `C:\a\b` becomes `/C:/a/b`, so that a log from Windows has paths like any other. */
export const posixPath = (path: string): string =>
  path.replaceAll("\\", "/").replace(/^(?=[A-Za-z]:\/)/, "/");

const dialect: ToolDialect = {
  ...known,
  interpret: (call) =>
    known.interpret(call).map((one) => (one.path ? { ...one, path: posixPath(one.path) } : one)),
};

/** For a log that does not say: the folder that a result puts before a relative path, or else that most paths are in. */
export function guessWorkspace(entries: readonly LogEntry[]): string | undefined {
  const pathOf = new Map<string, string | undefined>();
  const folders: string[] = [];
  let absolutePaths = 0;
  for (const entry of entries) {
    if (entry.kind === "tool_result") {
      const path = pathOf.get(entry.id);
      const words = path && !path.startsWith("/") ? entry.text.slice(0, 300).split(/[\s'"]/) : [];
      const full = words.find((word) => word.startsWith("/") && word.endsWith(`/${path}`));
      if (full && path) return full.slice(0, -path.length - 1);
    }
    if (entry.kind !== "tool_call") continue;
    const path = dialect.interpret(entry).find(({ kind }) => kind !== "run")?.path;
    pathOf.set(entry.id, path);
    if (!path?.startsWith("/") || path.length > 1000) continue;
    absolutePaths++;
    for (let at = posix.dirname(path); at.length > 2; at = posix.dirname(at)) folders.push(at);
  }
  const shared = groupBy(folders, (folder) => folder).filter(
    ({ length }) => length * 2 > absolutePaths,
  );
  return shared.map(([folder]) => folder).sort((a, b) => b.length - a.length)[0];
}

/** A tool that takes an object got something else, or got no path or command. */
function isBroken(call: ToolCallItem, actions: readonly ToolAction[]): boolean {
  const [rule] = rulesOf(KNOWN_TOOLS, call.name);
  if (!rule || rule.kind === "patch") return false;
  if (!isObject(parseJson(call.arguments))) return true;
  const [role] = ROLES[rule.kind] ?? [];
  return (role === "path" || role === "command") && actions[0]?.[role] === undefined;
}

function isInBackground(call: ToolCallItem, result: LoggedResult | undefined): boolean {
  const args = asObject(parseJson(call.arguments));
  const isAsked = KNOWN_FORMS.background?.flags?.some((flag) => args[flag] === true);
  return isAsked === true || WENT_TO_BACKGROUND.test(result?.text ?? "");
}

function seenBy(
  call: ToolCallItem,
  actions: readonly ToolAction[],
  { text, file }: LoggedResult,
): LoggedCall["seen"] {
  const [first, second] = actions;
  const { path } = (first?.kind === "run" ? second : first) ?? {};
  if (!first || path === undefined) return undefined;
  let excerpt = file;
  if (first.kind === "read") excerpt ??= excerptOfRead(text, call.arguments);
  if (first.kind === "run" && second?.kind === "read" && actions.length === 2) {
    excerpt = excerptOfCommand(text, first.command ?? "", posix.basename(path));
  }
  return excerpt && { ...excerpt, path };
}

function callOf(
  call: ToolCallItem,
  result: LoggedResult | undefined,
  workspace: string,
): Omit<LoggedCall, "reply" | "say"> {
  const actions = actionsOf(call, dialect, workspace);
  // A read that shows a file has not failed, whatever words the file has.
  const isRead = actions[0]?.kind === "read" && result?.failed === undefined;
  const failed = !!result && (isRead ? /^Error/.test(result.text) : known.failed(result));
  const written = dialect.interpret(call);
  const located = actions.filter(({ viaShell }) => !viaShell);
  const changes = changesOf(call, written).map((change) => {
    const at = written.findIndex(({ path }) => path === posixPath(change.path));
    return { ...change, path: located[at]?.path ?? "/" };
  });
  return {
    name: call.name,
    brokenArguments: isBroken(call, actions) ? call.arguments : undefined,
    actions,
    changes,
    failed,
    seen: result && !failed ? seenBy(call, actions, result) : undefined,
  };
}

/** Each call's result. Some services use an id again, so a result answers the last call that has its id. */
function resultsOf(entries: readonly LogEntry[]): Map<LogEntry | undefined, LoggedResult> {
  const calls = new Map<string, LogEntry>();
  const results = new Map<LogEntry | undefined, LoggedResult>();
  for (const entry of entries) {
    if (entry.kind === "tool_call") calls.set(entry.id, entry);
    if (entry.kind === "tool_result") results.set(calls.get(entry.id), entry);
  }
  return results;
}

/** Without the context that the agent put around the user's words. Undefined if that is all there is. */
function promptOf(text: string): string | undefined {
  const items = separateContext([{ kind: "user", text }], KNOWN_FORMS.context ?? []);
  return items.flatMap((item) => (item.kind === "user" ? item.text : []))[0];
}

export function turnsOf(entries: readonly LogEntry[], workspace: string): LoggedTurn[] {
  const results = resultsOf(entries);
  const turns: LoggedTurn[] = [];
  let reply = 0;
  for (const entry of entries) {
    const prompt = entry.kind === "user" ? promptOf(entry.text) : undefined;
    if (prompt !== undefined) {
      turns.push({ index: turns.length, prompt, calls: [], reply: "", gaps: [] });
    }
    const turn = turns.at(-1);
    if (!turn) continue;
    if (entry.kind === "gap") turn.gaps.push(entry.what);
    if (entry.kind === "assistant") turn.reply = `${turn.reply}\n\n${entry.text}`.trim();
    if (entry.kind === "user" || entry.kind === "tool_result") reply++;
    if (entry.kind !== "tool_call") continue;
    const call = callOf(entry, results.get(entry), workspace);
    if (call.actions[0]?.kind === "delegate") turn.gaps.push("the work of a sub-agent");
    else if (isInBackground(entry, results.get(entry))) turn.gaps.push("a background command");
    else turn.calls.push({ ...call, reply, say: turn.reply });
    turn.reply = "";
  }
  return turns;
}
