import { posix } from "node:path";
import { parseShell, type Redirect, type ShellCommand, UNKNOWN } from "@dhelix-e2e/base";
import { PROGRAMS, type ProgramUse } from "./programs.ts";
import type { ToolAction } from "./tool-action.ts";

const SHELLS = new Set(["sh", "bash", "zsh", "dash"]);
const PREFIXES = new Set([
  "env",
  "command",
  "exec",
  "time",
  "nice",
  "nohup",
  "sudo",
  "timeout",
  "!",
]);
const HARMLESS = new Set(
  "cd pwd echo printf true false test [ wc which stat file diff sleep date".split(" "),
);
const MAX_NESTED_SHELLS = 4;

/** Where a command stands in its line. */
interface Position {
  /** Shared by the commands of one shell, since `cd` and `exec >file` last. */
  shell: { cwd: string; silenced?: boolean };
  /** Whether what it prints reaches the model. */
  shown: boolean;
  /** Whether the success of the whole line proves that this command ran and succeeded. */
  certain: boolean;
  /** How many lines of its output get past `head`, `tail` and the like; 0 past a filter such as `grep`. */
  linesKept: number;
  /** Its exit code is lost in a pipe, even to `$?`. */
  piped: boolean;
  /** It stands behind `true ||`. */
  skipped: boolean;
  nesting: number;
  /** Hears each command that holds no others. */
  visit?(command: ShellCommand, position: Position): void;
}

/** The program and its arguments, without `FOO=1`, `env`, `timeout 5` and the like. */
function invocation({ words }: ShellCommand): [string, ...string[]] {
  const at = words.findIndex((word) => !PREFIXES.has(word) && !/^(\w+=|-|\d+[smh]?$)/.test(word));
  return at < 0 ? ["", ...words] : [posix.basename(words[at] ?? ""), ...words.slice(at + 1)];
}

const inputOf = ({ redirects }: ShellCommand): string =>
  redirects.find(({ operator }) => operator.includes("<<"))?.target ?? "";

/** The line that a command hands to another shell, as `bash -lc` does. */
function nestedLine(command: ShellCommand): string | undefined {
  const [program, ...args] = invocation(command);
  if (!SHELLS.has(program)) return undefined;
  const flag = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  return flag >= 0 ? args[flag + 1] : inputOf(command) || undefined;
}

function useOf(command: ShellCommand, piped = ""): ProgramUse {
  const [program, ...args] = invocation(command);
  return PROGRAMS.get(program)?.(args, inputOf(command) || piped) ?? { actions: [] };
}

const divertsOutput = ({ operator, target }: Redirect): boolean =>
  /^[1&]?>/.test(operator) && !/^(\/dev\/std(out|err)|[12])$/.test(target);

function redirectActions({ redirects }: ShellCommand, prints: boolean): ToolAction[] {
  return redirects.flatMap(({ operator, target: path }): ToolAction[] => {
    if (/^0?<$/.test(operator)) return prints ? [{ kind: "read", path, uncertain: true }] : [];
    if (operator.includes("<") || (operator.endsWith("&") && /^[\d-]$/.test(path))) return [];
    return [{ kind: operator.endsWith(">>") ? "edit" : "write", path }];
  });
}

const within = (cwd: string, path: string): string =>
  /^[/~]/.test(path) ? path : posix.join(cwd, path);

function innerActions(command: ShellCommand, position: Position): ToolAction[] {
  const { group } = command;
  const { shell, certain, nesting } = position;
  if (group) {
    const own = group.kind === "subshell" ? { ...shell } : shell;
    return listActions(group.body, {
      ...position,
      shell: own,
      certain: certain && group.kind !== "conditional",
    });
  }
  const line = nesting < MAX_NESTED_SHELLS ? nestedLine(command) : undefined;
  return line
    ? listActions(parseShell(line), { ...position, shell: { ...shell }, nesting: nesting + 1 })
    : [];
}

function commandActions(command: ShellCommand, piped: string, position: Position): ToolAction[] {
  const { shell, certain } = position;
  const shown = position.shown && !shell.silenced && !command.redirects.some(divertsOutput);
  const [program, ...args] = invocation(command);
  const use = useOf(command, piped);
  const actions = [...use.actions, ...redirectActions(command, use.prints === true)]
    .filter(
      ({ kind }) =>
        kind !== "read" || (shown && !args.includes("--help") && !args.includes("--version")),
    )
    .map((action) =>
      action.path === undefined ? action : { ...action, path: within(shell.cwd, action.path) },
    )
    .filter(({ path = "." }) => !path.includes(UNKNOWN) && !/^(~|\/dev\/)/.test(path))
    .map((action) => ({ ...action, viaShell: true, uncertain: action.uncertain || !certain }));
  if (program === "cd") {
    shell.cwd = within(shell.cwd, args.find((arg) => !/^-./.test(arg))?.replace(/^-$/, "~") ?? "~");
  }
  if (command.words.join(" ") === "exec" && !shown) shell.silenced = true;
  const holdsOthers =
    command.group !== undefined ||
    (position.nesting < MAX_NESTED_SHELLS && nestedLine(command) !== undefined);
  if (!holdsOthers) position.visit?.(command, { ...position, shown });
  return [...innerActions(command, { ...position, shown }), ...actions];
}

const DEFAULT_LINES = 10;

function linesKeptBy(command: ShellCommand): number {
  const [program, ...args] = invocation(command);
  if (["cat", "tee", "nl"].includes(program)) return Number.POSITIVE_INFINITY;
  if (program !== "head" && program !== "tail") return 0;
  if (args.length === 0) return DEFAULT_LINES;
  // Takes "-20", "-n 20" and "--lines=20"; leaves "-c 20" and "-n +2".
  return Number(/^(?:-n ?|--lines[= ]|-)(\d+)$/.exec(args.join(" "))?.[1] ?? 0);
}

const setsPipefail = ({ words }: ShellCommand): boolean =>
  words[0] === "set" && words.includes("pipefail") && !words.includes("+o");

const alwaysSucceeds = (command: ShellCommand | undefined): boolean =>
  ["true", ":", "echo"].includes(command?.words[0] ?? "");

function wholeLine(): Position {
  return {
    shell: { cwd: "." },
    shown: true,
    certain: true,
    linesKept: Number.POSITIVE_INFINITY,
    piped: false,
    skipped: false,
    nesting: 0,
  };
}

function listActions(commands: readonly ShellCommand[], outer: Position): ToolAction[] {
  // What follows a command decides whether it is seen and whether it is proved, so positions are found backwards.
  const positions: Position[] = [];
  let passesOn = true;
  let restIsRequired = true;
  let linesKept = outer.linesKept;
  const pipefailAt = commands.findIndex(setsPipefail);
  for (const [at, command] of [...commands.entries()].reverse()) {
    const { joiner } = command;
    const isLast = at === commands.length - 1;
    if (joiner !== "|") passesOn = true;
    restIsRequired &&= joiner === "&&" || joiner === "|" || (isLast && joiner === ";");
    const mayBeSkipped = commands[at - 1]?.joiner === "||" || command.words[0] === "!";
    const losesCode = joiner === "|" && (pipefailAt < 0 || at < pipefailAt);
    if (joiner !== "|") linesKept = outer.linesKept;
    const isDeadBranch =
      commands[at - 1]?.joiner === "||" &&
      alwaysSucceeds(commands[at - 1]) &&
      commands[at - 2]?.joiner !== "&&";
    positions[at] = {
      ...outer,
      shown: outer.shown && passesOn,
      certain: outer.certain && restIsRequired && !losesCode && !mayBeSkipped,
      linesKept,
      piped: outer.piped || losesCode,
      skipped: outer.skipped || isDeadBranch,
    };
    linesKept = Math.min(linesKept, linesKeptBy(command));
    passesOn &&= useOf(command).prints === true && !command.redirects.some(divertsOutput);
    restIsRequired &&= !mayBeSkipped && command.words[0] !== "exit";
  }
  const exitAt = commands.findIndex(({ words }) => words[0] === "exit");
  return commands.flatMap((command, at) => {
    const previous = commands[at - 1];
    const position = positions[at] ?? outer;
    const certain = position.certain && (exitAt < 0 || at < exitAt);
    return commandActions(command, previous?.joiner === "|" ? inputOf(previous) : "", {
      ...position,
      certain,
    });
  });
}

/** What a shell line does to files, as far as its text shows. A read counts only if its output reaches the model. */
export function shellActions(line: string): ToolAction[] {
  return listActions(parseShell(line), wholeLine());
}

function isOtherProgram([program, verb = ""]: readonly [string, ...string[]]): boolean {
  if (program === "git") return !/^(status|diff|log|show|grep|ls-files)$/.test(verb);
  return program !== "" && !HARMLESS.has(program) && (program === "perl" || !PROGRAMS.has(program));
}

/** How many of the first words say what is run. The rest, such as a commit's message, are data. */
function countNamingWords(words: readonly [string, ...string[]]): number {
  if (words[0] === "git" && words[1] === "commit") return 2;
  return isOtherProgram(words) ? words.length : 1;
}

export interface SimpleCommand extends Pick<Position, "shown" | "certain" | "linesKept" | "piped"> {
  /** Whether its effects do not show in its text. */
  isOther: boolean;
  /** The words that say what is run. */
  run: string;
  /** The words that it only prints, writes or looks at. */
  data: string;
}

/** The commands of a line, those of groups and inner shells included. */
export function simpleCommands(line: string): SimpleCommand[] {
  const found: SimpleCommand[] = [];
  const visit = (command: ShellCommand, position: Position): void => {
    const { shown, certain, linesKept, piped, skipped } = position;
    const words = invocation(command);
    const isOther = !skipped && isOtherProgram(words);
    const namingWords = skipped ? 0 : countNamingWords(words);
    const run = command.words.slice(0, command.words.length - words.length + namingWords).join(" ");
    const given = isOther ? [] : command.redirects.map(({ target }) => target);
    found.push({
      isOther,
      run,
      data: [words.slice(namingWords).join(" "), ...given].join("\n"),
      shown,
      certain,
      linesKept,
      piped,
    });
  };
  listActions(parseShell(line), { ...wholeLine(), visit });
  return found;
}

/** Whether a line runs a program whose effects its text does not show, such as `npm install`. */
export function runsOtherPrograms(line: string): boolean {
  return simpleCommands(line).some(({ isOther }) => isOther);
}
