/** A script's action as a patch or a command, for an agent that has no tool of that kind. */

import { posix } from "node:path";
import { shellLine } from "@dhelix-e2e/base";
import type { WorkspaceReader } from "@dhelix-e2e/core";
import type { ScriptAction } from "@dhelix-e2e/fixtures";

type Change = Extract<ScriptAction, { verb: "write" | "edit" }>;

function marked(mark: string, text: string): string[] {
  const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
  return lines.map((line) => mark + line);
}

/** A patch replaces whole lines, so an edit takes in the rest of the lines that it touches. */
function hunk(file: string, old: string, replacement: string): string[] {
  const start = file.indexOf(old);
  if (start < 0) return [...marked("-", old), ...marked("+", replacement)];
  const before = file.slice(0, start).split("\n").at(-1);
  const rest = file.slice(start + old.length);
  const endsLine = old.endsWith("\n") && /(^|\n)$/.test(before + replacement);
  const after = endsLine ? "" : rest.slice(0, rest.indexOf("\n") + 1 || undefined);
  return [...marked("-", before + old + after), ...marked("+", before + replacement + after)];
}

/** Words a script's write or edit for `apply_patch`. */
export function patchFor(change: Change, read: WorkspaceReader): string {
  const file = read(change.path) ?? "";
  // Not every agent lets "Add File" overwrite.
  const old = change.verb === "write" ? file : change.old;
  const replacement = change.verb === "write" ? change.content : change.new;
  const body =
    old === ""
      ? [`*** Add File: ${change.path}`, ...marked("+", replacement)]
      : [`*** Update File: ${change.path}`, "@@", ...hunk(file, old, replacement)];
  return ["*** Begin Patch", ...body, "*** End Patch", ""].join("\n");
}

function writeCommand(path: string, content: string): string {
  const write = `${shellLine(["printf", "%s", content])} > ${shellLine([path])}`;
  return path.includes("/")
    ? `${shellLine(["mkdir", "-p", posix.dirname(path)])} && ${write}`
    : write;
}

const WILDCARDS: Record<string, string> = {
  "**/": "(.*/)?",
  "**": ".*",
  "*": "[^/]*",
  "?": "[^/]",
};

const expressionOf = (glob: string): string =>
  glob.replace(/\*\*\/?|[*?.+^$|(){}\\]/g, (sign) => WILDCARDS[sign] ?? `\\${sign}`);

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
    case "find":
      return `find . | ${shellLine(["grep", "-Ex", `\\./${expressionOf(action.pattern)}`])} || true`;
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
