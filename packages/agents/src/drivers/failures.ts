/** What a process's exit and its output say about why its turn failed. */
import { constants } from "node:os";
import { stripVTControlCharacters } from "node:util";
import type { AgentContext, Conversation, TurnEnding } from "@dhelix-e2e/core";
import { type Exit, lastLines } from "@dhelix-e2e/sandbox";

const SHOWN_LINES = 8;
const MAX_WIDTH = 400;

/**
 * Takes "TypeError: a is not a function", "Error [ERR_X]: a", "litellm.APIError: a", "error: a" and "panic: a".
 * Leaves "    throw new Error(a);" and "Traceback (most recent call last):".
 */
const ERROR_LINE =
  /^(?:(?:Uncaught |Caused by: |Exception in thread "[^"]*" )?[\w.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|(?:fatal )?error:|fatal:|panic:|thread '.*' panicked)/i;
/** Takes "    at main (a.js:1:1)", "    ... 3 more" and "Node.js v20.1.0". */
const STACK_LINE = /^\s+(?:at |\.\.\. )|^Node\.js v|^\s*$/;

/**
 * What a shell, a loader or an argument parser says when a program never gets to run.
 * Takes "bwrap: execvp a: No such file", "Cannot find module 'a'" and "unknown option '--a'"; leaves "Error: ENOENT".
 */
const NOT_LAUNCHED =
  /\bexecvp\b|\bspawn \S+ E[A-Z]+\b|bad interpreter|error while loading shared libraries|Cannot find (?:module|package)|No module named|can't open file|\b(?:unknown|unrecognized|unexpected|no such|bad) (?:option|argument|flag)/i;
const CANNOT_EXECUTE = 126;
const NOT_FOUND = 127;
/** A sandbox or a shell gives a death by one of these as 128 and the signal's number. */
const FATAL_CODES = (["SIGILL", "SIGABRT", "SIGBUS", "SIGKILL", "SIGSEGV"] as const).map(
  (signal) => 128 + constants.signals[signal],
);
/** The exact forms in which Node, Python, Go and Rust end a program on an error that nobody caught. */
const UNCAUGHT = [
  /\n\nNode\.js v[\d.]+\n*$/,
  // One that was caught and logged begins in the function that caught it.
  /(?:^|\n)Traceback \(most recent call last\):\n .*, in (?:<module>|_run_module_as_main)\n(?: .*\n)*\S.*\n*$/,
  /\n\ngoroutine \d+ \[running\]:\n/,
  /(?:^|\n)thread 'main' (?:\(\d+\) )?panicked at /,
];

/** How those languages word a mistake in the program itself. To pass that on tells the user nothing. */
const DEFECT =
  /Cannot read properties of|is not (?:a function|iterable)|'NoneType' object|object has no attribute|index out of range|nil pointer dereference|called `\w+::unwrap\(\)`/;

export const showsDefect = (message: string): boolean => DEFECT.test(message);

/** The last error and what follows it, without its stack. Failing that, the end of the text. */
export function errorLines(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => !STACK_LINE.test(line));
  const at = lines.findLastIndex((line) => ERROR_LINE.test(line));
  if (at < 0) return lastLines(lines.join("\n"), SHOWN_LINES);
  return lines
    .slice(at, at + SHOWN_LINES)
    .map((line) => line.slice(0, MAX_WIDTH))
    .join("\n");
}

/** Whether it ended as programs do on Ctrl+C. Python then prints a traceback, which is no crash. */
export const endedByInterrupt = ({ code, description }: Exit): boolean =>
  code === 128 + constants.signals.SIGINT || description.endsWith("SIGINT");

export type Crash = Required<Pick<TurnEnding, "problem">> & Pick<TurnEnding, "cause" | "crashed">;

export function explainExit({ code, description, started }: Exit, stderr: string): Crash {
  const said = errorLines(stderr);
  const neverRan =
    started === false || code === CANNOT_EXECUTE || code === NOT_FOUND || NOT_LAUNCHED.test(said);
  // Any other exit code is the agent's own way to report an error.
  const crashed =
    !code ||
    showsDefect(said) ||
    FATAL_CODES.includes(code) ||
    UNCAUGHT.some((form) => form.test(stderr));
  return {
    problem: `the agent ${description}${said && `:\n${said}`}`,
    cause: neverRan ? "launch" : undefined,
    crashed,
  };
}

/** For an agent that ends a failed turn as it ends any other: a line of its output that matches `pattern` fails it. */
export async function failingOn(
  pattern: RegExp | undefined,
  context: AgentContext,
  start: (context: AgentContext) => Conversation | Promise<Conversation>,
): Promise<Conversation> {
  if (!pattern) return start(context);
  let failure: string | undefined;
  const conversation = await start({
    ...context,
    onRaw(stream, line) {
      const plain = stripVTControlCharacters(line);
      if (pattern.test(plain)) failure ??= plain.trim().slice(0, MAX_WIDTH);
      context.onRaw(stream, line);
    },
  });
  const send = conversation.send.bind(conversation);
  conversation.send = async (prompt, input): Promise<TurnEnding> => {
    failure = undefined;
    const ending = await send(prompt, input);
    if (failure === undefined || ending.problem !== undefined) return ending;
    return { ...ending, problem: `the agent printed: ${failure}` };
  };
  return conversation;
}
