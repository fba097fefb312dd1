import { posix } from "node:path";
import { parseShell, type Redirect, type ShellCommand, UNKNOWN } from "@dhelix-e2e/base";
import { PROGRAMS, type ProgramUse } from "./programs.ts";
import type { ToolAction } from "./tool-action.ts";

const SHELLS = new Set(["sh", "bash", "zsh", "dash"]);
const PREFIXES = new Set("env command exec time nice nohup sudo timeout !".split(" "));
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
}

interface PlacedCommand extends Position {
  command: ShellCommand;
  /** The folder that it runs in. */
  cwd: string;
  /** The text that the command before it in a pipe was given. */
  pipedText: string;
  /** It is a group, or hands a line to another shell. */
  holdsOthers: boolean;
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

/** The commands that one holds, and then itself. */
function placeCommand(command: ShellCommand, pipedText: string, given: Position): PlacedCommand[] {
  const { shell, nesting } = given;
  const { cwd } = shell;
  const { group } = command;
  const shown = given.shown && !shell.silenced && !command.redirects.some(divertsOutput);
  const position = { ...given, shown };
  const [program, ...args] = invocation(command);
  if (program === "cd") {
    shell.cwd = within(cwd, args.find((arg) => !/^-./.test(arg))?.replace(/^-$/, "~") ?? "~");
  }
  if (command.words.join(" ") === "exec" && !shown) shell.silenced = true;
  const line = nesting < MAX_NESTED_SHELLS ? nestedLine(command) : undefined;
  let inner: PlacedCommand[] | undefined;
  if (group) {
    const own = group.kind === "subshell" ? { ...shell } : shell;
    const certain = given.certain && group.kind !== "conditional";
    inner = placeList(group.body, { ...position, shell: own, certain });
  } else if (line !== undefined) {
    inner = placeList(parseShell(line), { ...position, shell: { ...shell }, nesting: nesting + 1 });
  }
  return [...(inner ?? []), { ...position, command, cwd, pipedText, holdsOthers: !!inner }];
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

const alwaysSucceeds = ({ words }: ShellCommand): boolean =>
  ["true", ":", "echo"].includes(words[0] ?? "");

function placeList(commands: readonly ShellCommand[], outer: Position): PlacedCommand[] {
  // What follows a command decides whether it is seen and whether it is proved, so positions are found backwards.
  const positions: Position[] = [];
  let passesOn = true;
  let restIsRequired = true;
  let linesKept = outer.linesKept;
  const pipefailAt = commands.findIndex(setsPipefail);
  const exitAt = commands.findIndex(({ words }) => words[0] === "exit");
  for (const [at, command] of [...commands.entries()].reverse()) {
    const { joiner } = command;
    const previous = commands[at - 1];
    const isLast = at === commands.length - 1;
    if (joiner !== "|") {
      passesOn = true;
      linesKept = outer.linesKept;
    }
    restIsRequired &&= joiner === "&&" || joiner === "|" || (isLast && joiner === ";");
    const mayBeSkipped = previous?.joiner === "||" || command.words[0] === "!";
    const losesCode = joiner === "|" && (pipefailAt < 0 || at < pipefailAt);
    const isBeforeExit = exitAt < 0 || at < exitAt;
    const isDeadBranch =
      previous?.joiner === "||" && alwaysSucceeds(previous) && commands[at - 2]?.joiner !== "&&";
    positions[at] = {
      ...outer,
      shown: outer.shown && passesOn,
      certain: outer.certain && restIsRequired && isBeforeExit && !losesCode && !mayBeSkipped,
      linesKept,
      piped: outer.piped || losesCode,
      skipped: outer.skipped || isDeadBranch,
    };
    linesKept = Math.min(linesKept, linesKeptBy(command));
    passesOn &&= useOf(command).prints === true && !command.redirects.some(divertsOutput);
    restIsRequired &&= !mayBeSkipped && command.words[0] !== "exit";
  }
  return commands.flatMap((command, at) => {
    const previous = commands[at - 1];
    const pipedText = previous?.joiner === "|" ? inputOf(previous) : "";
    return placeCommand(command, pipedText, positions[at] ?? outer);
  });
}

/** Every command of a line, those of groups and inner shells included. */
function placeLine(line: string): PlacedCommand[] {
  return placeList(parseShell(line), {
    shell: { cwd: "." },
    shown: true,
    certain: true,
    linesKept: Number.POSITIVE_INFINITY,
    piped: false,
    skipped: false,
    nesting: 0,
  });
}

/** What a shell line does to files, as far as its text shows. A read counts only if its output reaches the model. */
export function shellActions(line: string): ToolAction[] {
  return placeLine(line).flatMap(({ command, cwd, pipedText, shown, certain }) => {
    const [, ...args] = invocation(command);
    const showsFiles = shown && !args.includes("--help") && !args.includes("--version");
    const use = useOf(command, pipedText);
    return [...use.actions, ...redirectActions(command, use.prints === true)]
      .filter(({ kind }) => kind !== "read" || showsFiles)
      .map((one) => (one.path === undefined ? one : { ...one, path: within(cwd, one.path) }))
      .filter(({ path = "." }) => !path.includes(UNKNOWN) && !/^(~|\/dev\/)/.test(path))
      .map((action) => ({ ...action, viaShell: true, uncertain: action.uncertain || !certain }));
  });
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

/** The commands of a line that hold no others. */
export function simpleCommands(line: string): SimpleCommand[] {
  return placeLine(line).flatMap(({ command, holdsOthers, skipped, ...position }) => {
    if (holdsOthers) return [];
    const words = invocation(command);
    const isOther = !skipped && isOtherProgram(words);
    const namingWords = skipped ? 0 : countNamingWords(words);
    const run = command.words.slice(0, command.words.length - words.length + namingWords).join(" ");
    const given = isOther ? [] : command.redirects.map(({ target }) => target);
    const data = [words.slice(namingWords).join(" "), ...given].join("\n");
    return { ...position, isOther, run, data };
  });
}

/** Whether a line runs a program whose effects its text does not show, such as `npm install`. */
export function runsOtherPrograms(line: string): boolean {
  return simpleCommands(line).some(({ isOther }) => isOther);
}
