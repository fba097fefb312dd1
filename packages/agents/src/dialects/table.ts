import type { ToolAction, ToolDialect, ToolKind } from "@dhelix-e2e/core/agent/tools";
import type { ScriptAction } from "@dhelix-e2e/fixtures/actions";
import type { ToolCallItem, ToolSpec } from "@dhelix-e2e/fixtures/conversation";
import { asObject, parseJson } from "@dhelix-e2e/fixtures/json";

/** The names under which agents take each neutral argument, most common first. */
const ARGUMENT_NAMES = {
  path: ["path", "file_path", "filePath", "file", "filename", "dir_path"],
  content: ["content", "file_text", "text", "contents"],
  old: ["old_string", "oldString", "old_str", "oldText", "old"],
  new: ["new_string", "newString", "new_str", "newText", "new"],
  pattern: ["pattern", "query", "regex"],
  command: ["command", "cmd"],
};
type Role = keyof typeof ARGUMENT_NAMES;

/** A tool's kind and, where they are unusual, the names of its arguments. */
export type ToolRule = { kind: ToolKind } & Partial<Record<Role, string>>;

/** By tool name. A script uses the first offered tool of the right kind. */
export type ToolTable = Readonly<Record<string, ToolRule>>;

function namesFor(role: Role, rule: ToolRule): string[] {
  const given = rule[role];
  return given === undefined ? ARGUMENT_NAMES[role] : [given];
}

function interpret(table: ToolTable, call: ToolCallItem): ToolAction {
  const rule = Object.hasOwn(table, call.name) ? table[call.name] : undefined;
  if (!rule) return { kind: "other" };
  const args = asObject(parseJson(call.arguments));
  const value = (role: Role): string | undefined =>
    namesFor(role, rule)
      .map((name) => args[name])
      .find((given) => typeof given === "string");
  return { kind: rule.kind, path: value("path"), command: value("command"), pattern: value("pattern") };
}

function encode(
  table: ToolTable,
  { verb, ...values }: ScriptAction,
  offered: readonly ToolSpec[],
): Pick<ToolCallItem, "name" | "arguments"> | undefined {
  for (const [name, rule] of Object.entries(table)) {
    const tool = rule.kind === verb ? offered.find((candidate) => candidate.name === name) : undefined;
    if (!tool) continue;
    const accepted = asObject(tool.parameters?.properties);
    const args = Object.entries(values).map(([role, value]) => {
      const names = namesFor(role as Role, rule);
      return [names.find((candidate) => candidate in accepted) ?? names[0], value];
    });
    return { name, arguments: JSON.stringify(Object.fromEntries(args)) };
  }
  return undefined;
}

/** The dialect of an agent whose tools each do one thing with plain arguments. */
export function tableDialect(table: ToolTable): ToolDialect {
  return {
    interpret: (call) => [interpret(table, call)],
    encoder: () => (action, offered) => encode(table, action, offered),
  };
}
