import { codeModeActions } from "./code-mode.ts";
import type { ToolRule, ToolTable } from "./table.ts";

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
