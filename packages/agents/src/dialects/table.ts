import { posix } from "node:path";
import { asObject, asString, type JsonObject, parseJson } from "@dhelix-e2e/base/json";
import { shellLine } from "@dhelix-e2e/base/shell/shell-line";
import { patchActions } from "@dhelix-e2e/core/analysis/shell/patch";
import type { ToolAction, ToolKind } from "@dhelix-e2e/core/analysis/shell/tool-action";
import type { ToolDialect, WorkspaceReader } from "@dhelix-e2e/core/domain/tools";
import type { ActionEncoder } from "@dhelix-e2e/fixtures/actions";
import type { ToolCallItem, ToolSpec } from "@dhelix-e2e/fixtures/conversation";
import { patchFor } from "./patch.ts";
import { commandFor } from "./shell.ts";

/** The names under which agents take each neutral argument, most common first. */
const ARGUMENT_NAMES = {
  path: ["path", "file_path", "filePath", "file", "filename", "dir_path", "workdir", "cwd"],
  content: ["content", "file_text", "text", "contents"],
  old: ["old_string", "oldString", "old_str", "oldText", "old"],
  new: ["new_string", "newString", "new_str", "newText", "new"],
  pattern: ["pattern", "query", "regex"],
  command: ["command", "cmd"],
  patch: ["patch", "patchText", "input"],
};
type Role = keyof typeof ARGUMENT_NAMES;
type Call = Pick<ToolCallItem, "name" | "arguments">;

/** A tool's kind and, where they are unusual, the names of its arguments. A patch may write, edit and delete. */
export type ToolRule = { kind: ToolKind | "patch" } & Partial<Record<Role, string>>;

/** By tool name; a function reads a call that no rule can describe. A script uses the first offered tool that fits. */
export type ToolTable = Readonly<Record<string, ToolRule | ((input: string) => ToolAction[])>>;

function namesFor(role: Role, rule: ToolRule): string[] {
  const given = rule[role];
  return given === undefined ? ARGUMENT_NAMES[role] : [given];
}

function interpret(table: ToolTable, call: ToolCallItem): ToolAction[] {
  const rule = Object.hasOwn(table, call.name) ? table[call.name] : undefined;
  if (!rule) return [{ kind: "other" }];
  const args = asObject(parseJson(call.arguments));
  if (typeof rule === "function") return rule(asString(args.input) || call.arguments);
  const value = (role: Role): string | undefined =>
    namesFor(role, rule)
      .map((name) => args[name])
      .map((given) =>
        Array.isArray(given) && role === "command" ? shellLine(given.map(String)) : given,
      )
      .find((given) => typeof given === "string");
  if (rule.kind === "patch") return patchActions(value("patch") ?? call.arguments);
  return [
    { kind: rule.kind, path: value("path"), command: value("command"), pattern: value("pattern") },
  ];
}

function wantsAbsolutePath(parameter: unknown): boolean {
  const about = asString(asObject(parameter).description);
  return (
    /absolute|full path/i.test(about) && !/relative or absolute|absolute or relative/i.test(about)
  );
}

/** Fits neutral values to the schema that the agent offered. */
function argumentsFor(
  values: JsonObject,
  rule: ToolRule,
  schema: JsonObject,
  workspace: string,
): JsonObject {
  const accepted = asObject(schema.properties);
  if ("old" in values && "edits" in accepted) {
    const { path, ...change } = values;
    const edit = argumentsFor(change, rule, asObject(asObject(accepted.edits).items), workspace);
    return { ...argumentsFor({ path }, rule, schema, workspace), edits: [edit] };
  }
  const args: JsonObject = {};
  for (const [role, value] of Object.entries(values)) {
    const names = namesFor(role as Role, rule);
    const name = names.find((candidate) => candidate in accepted) ?? `${names[0]}`;
    args[name] =
      role === "path" && wantsAbsolutePath(accepted[name])
        ? posix.resolve(workspace, `${value}`)
        : value;
  }
  // Some tools demand a sentence on what the call is for.
  for (const name of Array.isArray(schema.required) ? schema.required : []) {
    if (asObject(accepted[name]).type === "string") args[name] ??= "A scripted step";
  }
  return args;
}

function encoder(table: ToolTable, workspace: string, read: WorkspaceReader): ActionEncoder {
  function callOf(
    kind: ToolRule["kind"],
    values: JsonObject,
    offered: readonly ToolSpec[],
  ): Call | undefined {
    for (const [name, rule] of Object.entries(table)) {
      const tool = offered.find((candidate) => candidate.name === name);
      if (!tool || typeof rule === "function" || rule.kind !== kind) continue;
      if (kind === "patch" && !tool.parameters) return { name, arguments: asString(values.patch) };
      return {
        name,
        arguments: JSON.stringify(argumentsFor(values, rule, tool.parameters ?? {}, workspace)),
      };
    }
    return undefined;
  }
  return (action, offered) => {
    const { verb, ...values } = action;
    const changesFile = action.verb === "write" || action.verb === "edit";
    return (
      callOf(verb, values, offered) ??
      (changesFile ? callOf("patch", { patch: patchFor(action, read) }, offered) : undefined) ??
      callOf("run", { command: commandFor(action, read) }, offered)
    );
  };
}

/** `failure` matches the text of a failed tool's result, for agents that do not begin it with "Error". */
export function tableDialect(table: ToolTable, failure?: RegExp): ToolDialect {
  return {
    interpret: (call) => interpret(table, call),
    encoder: (workspace, read = (): undefined => undefined) => encoder(table, workspace, read),
    failed: ({ text }) => failure?.test(text) || undefined,
  };
}
