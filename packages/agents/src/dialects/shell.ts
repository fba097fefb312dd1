import { posix } from "node:path";
import { shellLine } from "@dhelix-e2e/base";
import type { WorkspaceReader } from "@dhelix-e2e/core";
import type { ScriptAction } from "@dhelix-e2e/fixtures";

function writeCommand(path: string, content: string): string {
  const write = `${shellLine(["printf", "%s", content])} > ${shellLine([path])}`;
  return path.includes("/")
    ? `${shellLine(["mkdir", "-p", posix.dirname(path)])} && ${write}`
    : write;
}

/** Words a script's action for an agent that has no tool for it but a shell. */
export function commandFor(
  action: Exclude<ScriptAction, { verb: "mcp" | "delegate" }>,
  read: WorkspaceReader,
): string {
  switch (action.verb) {
    case "run":
      return action.command;
    case "read":
      return shellLine(["cat", action.path]);
    case "search":
      return shellLine(["grep", "-rnE", "--exclude-dir=.git", "-e", action.pattern, "."]);
    case "write":
      return writeCommand(action.path, action.content);
    case "edit": {
      const text = read(action.path);
      if (!text?.includes(action.old)) {
        return "echo 'The text to replace was not found.' >&2; false";
      }
      return writeCommand(
        action.path,
        text.replace(action.old, () => action.new),
      );
    }
  }
}
