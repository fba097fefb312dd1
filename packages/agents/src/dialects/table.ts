import { posix } from "node:path";
import { asObject, asObjects, asString, type JsonObject, parseJson } from "@dhelix-e2e/base/json";
import { shellLine } from "@dhelix-e2e/base/shell/shell-line";
import { patchActions } from "@dhelix-e2e/core/analysis/shell/patch";
import type { ToolAction, ToolKind } from "@dhelix-e2e/core/analysis/shell/tool-action";
import type { ToolDialect, WorkspaceReader } from "@dhelix-e2e/core/domain/tools";
import type { ActionEncoder } from "@dhelix-e2e/fixtures/actions";
import type { ToolCallItem, ToolSpec } from "@dhelix-e2e/fixtures/conversation";
import { UnplayableScript } from "@dhelix-e2e/fixtures/sources/script";
import { patchFor } from "./patch.ts";
import { commandFor } from "./shell.ts";

/** The names under which agents take each neutral argument, most common first. */
export const ARGUMENT_NAMES = {
  path: [
    "path",
    "file_path",
    "filePath",
    "filepath",
    "file",
    "filename",
    "dir_path",
    "workdir",
    "cwd",
  ],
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
export interface ToolRule extends Partial<Record<Role, string>> {
  kind: ToolKind | "patch";
  /** What a script gives the tool's other arguments. */
  arguments?: JsonObject;
}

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

/** Takes "description" and "justification"; leaves "target" and "mode". */
const PROSE_ARGUMENT =
  /^(?:description|instructions?|reason(?:ing)?|explanation|justification|rationale|purpose|intent|title|summary|thought|comment|note|why)$/i;

/** A strict schema requires every argument, and marks an optional one in either of these ways. */
function allowsNull({ type, anyOf }: JsonObject): boolean {
  return [type].flat().includes("null") || asObjects(anyOf).some(allowsNull);
}

interface Target {
  tool: string;
  rule: ToolRule;
  workspace: string;
}

/** Fits neutral values to the schema that the agent offered. It gives no argument a value that would mean something. */
function argumentsFor(values: JsonObject, schema: JsonObject, target: Target): JsonObject {
  const { tool, rule, workspace } = target;
  const accepted = asObject(schema.properties);
  const args: JsonObject = { ...rule.arguments };
  let own = values;
  if ("old" in values && "edits" in accepted) {
    const { path, ...change } = values;
    const itemTarget = { ...target, rule: { ...rule, arguments: undefined } };
    args.edits = [argumentsFor(change, asObject(asObject(accepted.edits).items), itemTarget)];
    own = { path };
  }
  const unplaced: string[] = [];
  for (const [role, value] of Object.entries(own)) {
    const names = namesFor(role as Role, rule);
    const found = names.find((candidate) => candidate in accepted);
    if (found === undefined) unplaced.push(role);
    const name = found ?? `${names[0]}`;
    args[name] =
      role === "path" && wantsAbsolutePath(accepted[name])
        ? posix.resolve(workspace, `${value}`)
        : value;
  }
  const unused = Object.keys(accepted).filter((name) => !(name in args));
  const candidates = unused.filter((name) => !PROSE_ARGUMENT.test(name));
  if (unplaced.length > 0 && candidates.length > 0) {
    throw new UnplayableScript(
      `The script cannot tell which argument of ${tool} takes the ${unplaced[0]}: ${candidates.join(", ")}. ` +
        `Name it in an agent file, as in tools: { ${tool}: { kind: ${rule.kind}, ${unplaced[0]}: ${candidates[0]} } }.`,
    );
  }
  for (const name of unused.filter((one) => [schema.required].flat().includes(one))) {
    const parameter = asObject(accepted[name]);
    if (parameter.default !== undefined) args[name] = parameter.default;
    else if (PROSE_ARGUMENT.test(name)) args[name] = "A scripted step";
    else if (allowsNull(parameter)) args[name] = null;
    else {
      throw new UnplayableScript(
        `${tool} requires "${name}", and the script has no value for it. ` +
          `Give one in an agent file, as in tools: { ${tool}: { kind: ${rule.kind}, arguments: { ${name}: VALUE } } }.`,
      );
    }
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
        arguments: JSON.stringify(
          argumentsFor(values, tool.parameters ?? {}, { tool: name, rule, workspace }),
        ),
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
    knows: (name) => Object.hasOwn(table, name),
    encoder: (workspace, read = (): undefined => undefined) => encoder(table, workspace, read),
    failed: ({ text }) => failure?.test(text) || undefined,
  };
}
