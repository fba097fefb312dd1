/** Which programs a shell line runs, and where their output goes. A line with mistakes is read as far as it can be. */
import type {
  CommandArgument,
  CommandNode,
  PipelineNode,
  Redirection,
  Statement,
  WordPart,
} from "unbash";
import { parse } from "unbash";

export interface Redirect {
  /** With its descriptor, as in `2>`. */
  operator: string;
  /** A file or, for `<<` and `<<<`, the text itself. */
  target: string;
}

export interface ShellCommand {
  words: string[];
  redirects: Redirect[];
  /** The commands inside `( )`, `{ }`, `if` or a loop. */
  group?: { kind: "subshell" | "braces" | "conditional"; body: ShellCommand[] };
  /** Whether `time` stands before its pipeline, and so prints durations. */
  isTimed?: true;
  /** What joins it to the next command. */
  joiner: "&&" | "||" | "|" | "&" | ";";
}

/** Stands in a word for whatever a variable or a command substitution would put there. */
export const UNKNOWN = "\0";

type GroupKind = NonNullable<ShellCommand["group"]>["kind"];

function partValue(part: WordPart): string {
  if (part.type === "DoubleQuoted" || part.type === "LocaleString") {
    return part.parts.map(partValue).join("");
  }
  if (part.type === "BraceExpansion" || part.type === "ExtendedGlob") return part.text;
  return "value" in part ? part.value : UNKNOWN;
}

function wordValue(word: CommandArgument): string {
  if (word.type === "Word") return word.parts?.map(partValue).join("") ?? word.value;
  return `${word.name}=${word.value.type === "Word" ? wordValue(word.value) : UNKNOWN}`;
}

function redirectOf(node: Redirection): Redirect {
  const descriptor = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : "";
  const operator = `${descriptor}${node.operator}`;
  if (node.type !== "HereDoc") {
    return { operator, target: node.target ? wordValue(node.target) : "" };
  }
  return { operator, target: node.body.text.replace(/\n$/, "") };
}

function simple(words: string[], redirects: readonly Redirection[] = []): ShellCommand {
  return { words, redirects: redirects.map(redirectOf), joiner: ";" };
}

function group(
  kind: GroupKind,
  ...lists: ({ commands: readonly Statement[] } | undefined)[]
): ShellCommand {
  const body = lists.flatMap((list) => list?.commands ?? []).flatMap(statementCommands);
  return { ...simple([]), group: { kind, body } };
}

function commandOf(node: CommandNode): ShellCommand {
  switch (node.type) {
    case "Command": {
      const assignments = node.prefix.filter((one) => one.type === "Assignment");
      const words = [...assignments, ...(node.name ? [node.name] : []), ...node.args];
      return simple(words.map(wordValue), node.redirects);
    }
    case "Redirected":
      return { ...commandOf(node.command), redirects: node.redirects.map(redirectOf) };
    case "Subshell":
      return group("subshell", node.body);
    case "BraceGroup":
      return group("braces", node.body);
    case "If": {
      const branches = [node, ...node.elif].flatMap((branch) => [branch.clause, branch.then]);
      return group("conditional", ...branches, node.else);
    }
    case "While":
      return group("conditional", node.clause, node.body);
    case "For":
    case "ArithmeticFor":
    case "Select":
      return group("conditional", node.body);
    case "Case":
      return group("conditional", ...node.items.map((item) => item.body));
    case "TestCommand":
    case "ArithmeticCommand":
      return simple(["test"]);
    case "Coproc":
      return simple(["coproc"]);
    case "Function":
      // Defining it runs nothing.
      return simple([]);
  }
}

function endingWith(
  commands: ShellCommand[],
  joiner: ShellCommand["joiner"] | undefined,
): ShellCommand[] {
  const last = commands.at(-1);
  if (last && joiner) last.joiner = joiner;
  return commands;
}

function pipelineCommands(node: PipelineNode): ShellCommand[] {
  if (node.type !== "Pipeline") return [commandOf(node)];
  const negation = node.prefixes.some(({ type }) => type === "Negation") ? ["!"] : [];
  const timing = node.prefixes.some(({ type }) => type === "Time") && { isTimed: true as const };
  const piped = node.commands.map(commandOf).map((command): ShellCommand => {
    return { ...command, ...timing, words: [...negation, ...command.words], joiner: "|" };
  });
  return endingWith(piped, ";");
}

function statementCommands({ command, background }: Statement): ShellCommand[] {
  const commands =
    command.type === "AndOr"
      ? command.commands.flatMap((pipeline, at) =>
          endingWith(pipelineCommands(pipeline), command.operators[at]),
        )
      : pipelineCommands(command);
  return endingWith(commands, background ? "&" : ";");
}

export function parseShell(line: string): ShellCommand[] {
  // The bundle loads the parser on its first use, which a call without a command need not cause.
  if (line === "") return [];
  return parse(line).commands.flatMap(statementCommands);
}
