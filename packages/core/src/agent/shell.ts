import { posix } from "node:path";
import { parse } from "shell-quote";
import type { ToolAction } from "./tools.ts";

const READERS = new Set(["cat", "head", "tail", "nl", "less", "more", "bat"]);
const SEPARATORS = new Set(["&&", "||", ";", "|", "&"]);

function simpleCommands(line: string): { words: string[]; after: string }[] {
  const commands = [{ words: [] as string[], after: "" }];
  let redirected = false;
  for (const token of parse(line, (name) => `$${name}`)) {
    const current = commands.at(-1);
    if (typeof token === "string") {
      if (!redirected) current?.words.push(token);
    } else if (current && "op" in token && SEPARATORS.has(token.op)) {
      current.after = token.op;
      commands.push({ words: [], after: "" });
    }
    redirected = typeof token !== "string" && "op" in token && token.op.includes(">");
  }
  return commands;
}

/** The files that a shell command reads, as far as its text shows. */
export function shellActions(command: string): ToolAction[] {
  if (command.includes("${") || command.includes("<<")) return [];
  const commands = simpleCommands(command);
  let cwd = ".";
  return commands.flatMap(({ words: [program = "", ...args] }, at): ToolAction[] => {
    if (program === "cd") cwd = posix.isAbsolute(args[0] ?? "") ? `${args[0]}` : posix.join(cwd, args[0] ?? "");
    if (!READERS.has(posix.basename(program))) return [];
    const uncertain =
      commands[at - 1]?.after === "||" || commands.slice(at).some(({ after }) => after && after !== "&&");
    return args
      .filter((arg) => !/^(-|\d+$)/.test(arg))
      .map((file) => ({
        kind: "read",
        path: posix.isAbsolute(file) ? file : posix.join(cwd, file),
        viaShell: true,
        uncertain,
      }));
  });
}
