import type { ToolTable } from "./table.ts";

export const DHELIX_TOOLS: ToolTable = {
  file_read: { kind: "read" },
  file_write: { kind: "write" },
  file_edit: { kind: "edit" },
  bash_exec: { kind: "run" },
  grep_search: { kind: "search" },
  glob_search: { kind: "list" },
  list_dir: { kind: "list" },
  mkdir: { kind: "mkdir" },
};
