import { asString, parseJson } from "@dhelix-e2e/base";
import { patchActions, type ToolAction } from "@dhelix-e2e/core/checks";
import type * as z from "zod";
import type { ToolRule, ToolTable, toolsField } from "./table.ts";

const LITERAL =
  /(?:\b(cmd|workdir)["']?\s*:\s*)?("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`)/gs;

function unquote(literal: string): string {
  const unescaped = (sequence: string): string =>
    asString(parseJson(`"${sequence}"`)) || sequence.slice(1);
  return literal.slice(1, -1).replace(/\\(?:u[0-9a-f]{4}|.)/gis, unescaped);
}

/** The texts that a piece of JavaScript spells out. */
export const literalsIn = (source: string): string[] =>
  [...source.matchAll(LITERAL)].map(([, , literal = ""]) => unquote(literal));

/** Codex's `exec` tool takes JavaScript that calls the other tools. This finds the commands and patches that it spells out. */
function codeModeActions(source: string): ToolAction[] {
  const actions: ToolAction[] = [];
  for (const [, key, literal = ""] of source
    .replace(/["'](cmd|workdir)["']\s*:/g, "$1:")
    .matchAll(LITERAL)) {
    const text = unquote(literal);
    const last = actions.at(-1);
    if (key === "cmd") actions.push({ kind: "run", command: text });
    else if (key === "workdir" && last?.kind === "run") last.path = text;
    else if (text.trimStart().startsWith("*** Begin Patch")) actions.push(...patchActions(text));
  }
  return actions.length > 0 ? actions : [{ kind: "other" }];
}

const NAMES: Partial<Record<ToolRule["kind"], string[]>> = {
  read: ["file_read", "Read", "read", "read_file", "view"],
  write: ["file_write", "Write", "write", "write_file", "create", "create_file"],
  edit: ["file_edit", "Edit", "edit", "replace", "edit_file", "MultiEdit"],
  patch: ["apply_patch"],
  run: [
    "bash_exec",
    "Bash",
    "bash",
    "exec_command",
    "shell_command",
    "shell",
    "run_shell_command",
    "execute",
  ],
  search: ["grep_search", "Grep", "grep", "rg", "search"],
  list: ["glob_search", "list_dir", "Glob", "glob", "find", "ls", "list", "list_directory"],
  mkdir: ["mkdir"],
  delete: ["delete"],
  image: ["view_image"],
  delegate: ["Agent", "Task", "agent", "task", "invoke_agent", "spawn_agent"],
};

/** The tools of every built-in agent, and ACP's tool kinds. Agents that share a name mean the same by it. */
export const KNOWN_TOOLS: ToolTable = {
  ...Object.fromEntries(
    Object.entries(NAMES).flatMap(([kind, names]) => names.map((name) => [name, { kind }])),
  ),
  exec: codeModeActions,
};

/** The known tools, and those that `said` describes. */
export function toolTableOf(said: z.infer<typeof toolsField>): ToolTable {
  const own = Object.entries(said).map(([tool, rule]) => [
    tool,
    typeof rule === "string" ? { kind: rule } : rule,
  ]);
  return { ...KNOWN_TOOLS, ...Object.fromEntries(own) };
}
