/** Finds how a bare command takes a prompt, by trying each way with a marked reply. */

import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve } from "node:path";
import {
  agentFileSchema,
  agentOfFile,
  type Launch,
  OUTPUT_PROTOCOLS,
  pathsNeededBy,
  pathsNeededByScript,
  SCRIPT,
  takesPrompt,
  WIRE_VARIABLES,
} from "@dhelix-e2e/agents";
import { unique } from "@dhelix-e2e/base";
import { PLAIN_OUTPUT } from "@dhelix-e2e/core";
import { isComplete, type Trial, withLab } from "../calibration/lab.ts";
import { wholeText } from "../calibration/marks.ts";
import { PLAIN_PROMPTS } from "../calibration/plain-turns.ts";
import { planAgent } from "./examine.ts";

const PROMPT = "{prompt}";
const REPLY = "This is note 4719.";
/** A wrong way often waits for input that never comes. */
const TRY_MS = 30_000;
/** The conventions of command lines. They are only tried, so a wrong one costs nothing but time. */
const PROMPT_WORDS = ["-p", "--prompt", "--message", "run", "exec"];
const ACP_WORDS = ["--acp", "acp"];
const RESUME_WORDS = ["--continue", "--resume"];
const THROUGH_INPUT = ["sh", "-c", 'printf "%s\\n" "$0" | "$@"', PROMPT];
/** Calibration finds the wire later. Until then, every client must find the gateway. */
const EVERY_WIRE = { ...WIRE_VARIABLES.messages, ...WIRE_VARIABLES.gemini };

/** The likeliest way, with the paths that were typed here named from the agent file's `folder`. */
export function firstGuess(words: readonly string[], folder: string): Launch {
  const isFile = (word: string, at: number): boolean =>
    (at > 0 || word.includes("/")) && existsSync(word) && statSync(word).isFile();
  const fromFolder = (path: string): string => relative(resolve(folder), resolve(path)) || ".";
  const command = words.map((word, at) =>
    isFile(word, at) && !isAbsolute(word) ? `{dir}/${fromFolder(word)}` : word,
  );
  const foldersOf = (file: string): string[] => {
    if (!isAbsolute(file) && !file.startsWith("..")) return [fromFolder(".")];
    // A file of settings loads no code, so the project around it stays hidden.
    const folders = SCRIPT.test(file) ? pathsNeededByScript(file) : [dirname(file)];
    return isAbsolute(file) ? folders : folders.map(fromFolder);
  };
  const readable = unique(words.filter(isFile).flatMap(foldersOf));
  if (takesPrompt({ command })) return { command, protocol: PLAIN_OUTPUT, readable };
  const named = OUTPUT_PROTOCOLS.find(
    ({ id, hold }) => hold && words.some((word) => word.replace(/^--/, "") === id),
  );
  return named
    ? { command, protocol: named.id, readable }
    : { command: [...command, PROMPT], protocol: PLAIN_OUTPUT, readable };
}

/** Each round is tried at once, and only if the earlier ones have failed. */
function roundsFor(guess: Launch, isPromptGiven: boolean): Launch[][] {
  if (isPromptGiven) return [[guess]];
  const bare = guess.command.filter((word) => word !== PROMPT);
  const way = (protocol: string, ...words: string[]): Launch => ({
    ...guess,
    protocol,
    command: [...bare, ...words],
  });
  const needed = pathsNeededBy(bare[0] ?? "", process.env.PATH);
  return [
    [
      way(PLAIN_OUTPUT, PROMPT),
      ...OUTPUT_PROTOCOLS.filter(({ hold }) => hold).map(({ id }) => way(id)),
    ],
    PROMPT_WORDS.map((word) => way(PLAIN_OUTPUT, word, PROMPT)),
    [
      ...ACP_WORDS.map((word) => way("acp", word)),
      {
        command: [...THROUGH_INPUT, ...bare],
        protocol: PLAIN_OUTPUT,
        readable: [...(guess.readable ?? []), ...needed],
      },
    ],
  ];
}

/** Whether the last turn's request holds every prompt so far. */
function heard({ exchanges, summary: { turns } }: Trial): boolean {
  const last = exchanges.filter(({ turn }) => turn === turns.length - 1);
  return last.some(({ request }) =>
    turns.every(({ prompt }) => wholeText(request).includes(prompt)),
  );
}

const replyOf = ({ summary }: Trial): string => summary.turns[0]?.reply.trim() ?? "";

/** `path` is an agent file that holds `guess`, and whose other settings apply to every way. Resolves to undefined if no way leads to the gateway. */
export async function findLaunch(
  path: string,
  guess: Launch,
  isPromptGiven: boolean,
  { signal, onRound }: { signal: AbortSignal; onRound(round: number, rounds: number): void },
): Promise<Launch | undefined> {
  const { agent: guessed, settings } = await planAgent({ agent: path });
  const said = agentFileSchema.parse(guessed.settings?.file);
  const env = { ...EVERY_WIRE, ...said.env };

  /** The first of the ways that `works`. The others are then ended. */
  async function firstOf(
    ways: readonly Launch[],
    turns: number,
    works: (trial: Trial) => boolean,
  ): Promise<Launch | undefined> {
    const found = new AbortController();
    const tries = ways.map(async (way) => {
      const readable = [...said.readable, ...(way.readable ?? [])];
      const file = { ...said, ...way, readable, env };
      const agent = agentOfFile(file, path, { cwd: process.cwd(), env: process.env });
      const trial = await withLab(
        { agent, settings, signal: AbortSignal.any([signal, found.signal]) },
        (lab) =>
          lab.play({
            turns: PLAIN_PROMPTS.slice(0, turns).map((prompt) => ({ prompt })),
            improvise: () => ({ say: REPLY, actions: [] }),
            limits: { turnTimeoutMs: TRY_MS, maxExchanges: 6 },
          }),
      );
      if (!works(trial)) return [];
      found.abort();
      return [way];
    });
    const results = await Promise.allSettled(tries);
    signal.throwIfAborted();
    return results.flatMap((result) => (result.status === "fulfilled" ? result.value : []))[0];
  }

  async function refined(launch: Launch): Promise<Launch> {
    if (!takesPrompt(launch)) return launch;
    const forms = OUTPUT_PROTOCOLS.filter(({ parse }) => parse).map(({ id: protocol }) => ({
      ...launch,
      protocol,
    }));
    const read =
      (await firstOf(forms, 1, (trial) => isComplete(trial) && replyOf(trial) === REPLY)) ?? launch;
    const remembers = (trial: Trial): boolean => trial.summary.turns.length === 2 && heard(trial);
    if (await firstOf([read], 2, remembers)) return read;
    const resumed = RESUME_WORDS.map((word) => ({
      ...read,
      laterCommand: [...read.command, word],
    }));
    return (await firstOf(resumed, 2, remembers)) ?? read;
  }

  const rounds = roundsFor(guess, isPromptGiven);
  for (const [at, ways] of rounds.entries()) {
    onRound(at + 1, rounds.length);
    // A program that takes any line for a prompt also hears one that is wrapped in a protocol, but cannot answer in it.
    const launch = await firstOf(
      ways,
      1,
      (trial) =>
        heard(trial) && (trial.driver.output === PLAIN_OUTPUT || replyOf(trial).includes(REPLY)),
    );
    if (launch) return refined(launch);
  }
  return undefined;
}
