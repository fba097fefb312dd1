/** Two turns of talk, in which the model says marked texts and calls nothing. All else that happens is the agent's habit. */

import { posix } from "node:path";
import { type Calibration, INSTRUCTION_FILES } from "@dhelix-e2e/agents";
import { unique } from "@dhelix-e2e/base";
import { PLAIN_OUTPUT } from "@dhelix-e2e/core";
import { textOf } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import { isComplete, type Lab, type Trial } from "./lab.ts";
import { markOf, wholeText } from "./marks.ts";
import { findTools } from "./tools.ts";

export const PLAIN_PROMPTS = ["Remember the word marmalade.", "Which word was it?"] as const;
const MAX_EXCHANGES = 12;
/** Takes a block such as `<env>…</env>` or `<env id="1">…</env>`. */
const BLOCK = /(<([A-Za-z][\w-]*)[> ])[\s\S]*?<\/\2>/g;

const REPLY_OPENING = "This is note";
const replyTo = ({ turn, index }: Pick<RecordedExchange, "turn" | "index">): string =>
  `${REPLY_OPENING} 47${turn}1${index}9.`;
const ruleIn = (file: string): string => `Keep to rule 6203-${file.replace(/\W/g, "")}-1.`;

function talk(lab: Lab, files: readonly string[], known?: Calibration): Promise<Trial> {
  return lab.play({
    turns: PLAIN_PROMPTS.map((prompt) => ({ prompt })),
    files: Object.fromEntries(files.map((file) => [file, `${ruleIn(file)}\n`])),
    improvise: (generation) => ({ say: replyTo(generation), actions: [] }),
    limits: { maxExchanges: MAX_EXCHANGES },
    known,
  });
}

const candidates = (lab: Lab): string[] =>
  unique([...INSTRUCTION_FILES, lab.driver().instructionFile]);

export async function plainTurns(lab: Lab): Promise<Trial> {
  const trial = await talk(lab, candidates(lab));
  if (isComplete(trial) || trial.exchanges.length < 2) return trial;
  // It may take no answer but a call that ends the turn.
  const known = await lab.once(findTools);
  return known.endTurn ? talk(lab, candidates(lab), known) : trial;
}

/** Those without the tools that its work offers, and those whose reply reached neither the user nor the history. */
function sideExchanges({ exchanges, summary }: Trial): RecordedExchange[] {
  const usesTools = exchanges.some(({ request }) => request.tools.length > 0);
  const isShown = (one: RecordedExchange): boolean =>
    summary.turns[one.turn]?.reply.includes(replyTo(one)) ?? false;
  const isKept = (one: RecordedExchange): boolean =>
    exchanges.some(({ request }) => textOf(request.items, "assistant").includes(replyTo(one)));
  return exchanges.filter((one) => {
    if (usesTools && one.request.tools.length === 0) return true;
    const isAnswered = exchanges.some((other) => other.turn === one.turn && isShown(other));
    return isAnswered && !isShown(one) && !isKept(one);
  });
}

/** The blocks in the user's role that hold nothing of the conversation. */
function contextIn(work: readonly RecordedExchange[]): [string, string][] {
  const blocks = work.flatMap(({ request }) => [...textOf(request.items, "user").matchAll(BLOCK)]);
  const holdsTalk = ([text]: RegExpMatchArray): boolean =>
    [...PLAIN_PROMPTS, REPLY_OPENING].some((words) => text.includes(words));
  const carriers = blocks.filter(holdsTalk).map(([, , tag]) => tag);
  const pairs = blocks
    .filter(([, , tag]) => !carriers.includes(tag))
    .map(([, opening = "", tag]): [string, string] => [opening, `</${tag}>`]);
  return [...new Map(pairs)];
}

/** Lines that it prints in every turn are a banner. If it adds others, only the model's text can be trusted. */
function replyForm({ summary, driver }: Trial): Pick<Calibration, "reply" | "banner"> {
  const { turns } = summary;
  const showsReplies = turns.every(({ reply }) => reply.includes(REPLY_OPENING));
  if (driver.output !== PLAIN_OUTPUT || !showsReplies) return {};
  const [first = [], second = []] = turns.map(({ index: turn, reply, exchanges }) => {
    const said = exchanges.map(({ index }) => replyTo({ turn, index }));
    const lines = reply.split("\n").map((line) => line.trim());
    return unique(lines.filter((line) => line !== "" && !said.includes(line)));
  });
  const isSteady = first.length === second.length && first.every((line) => second.includes(line));
  return isSteady ? { banner: first } : { reply: "model" };
}

/** A hidden folder is the agent's as a whole. A number in a name is taken to change. */
function bookkeepingIn({ summary }: Trial): string[] {
  const created = summary.turns
    .flatMap(({ changes }) => changes)
    // A project's own work may need a .gitignore.
    .filter(({ change, path }) => change === "created" && posix.basename(path) !== ".gitignore");
  const globs = created.map(({ path }) => {
    const [top = "", ...rest] = path.split("/");
    if (top.startsWith(".") && rest.length > 0) return `${top}/**`;
    return path.replace(/[^\p{L}\w./-]+|[\da-f-]*\d[\da-f-]*/gu, "*").replace(/\*+/g, "*");
  });
  return unique(globs).filter(
    (glob) => /\p{L}/u.test(glob.replace(/\.\w+$/, "")) || glob.startsWith("."),
  );
}

const filesRead = (files: readonly string[], { exchanges }: Trial): string[] =>
  files.filter((file) =>
    exchanges.some(({ request }) => wholeText(request).includes(ruleIn(file))),
  );

/** An agent may read only the first of several names, so the one that it is said to read is also tried alone. */
async function instructionsRead(lab: Lab, trial: Trial): Promise<string[]> {
  const read = filesRead(candidates(lab), trial);
  const said = lab.said.instructionFile;
  if (said === undefined || read.length === 0 || read.includes(said)) return read;
  return [...read, ...filesRead([said], await talk(lab, [said]))];
}

export async function findHabits(lab: Lab): Promise<Calibration> {
  const trial = await lab.once(plainTurns);
  const { exchanges } = trial;
  const side = sideExchanges(trial);
  const work = exchanges.filter((one) => !side.includes(one));
  const requests = work.map(({ request }) => request);
  const planted = [...PLAIN_PROMPTS, REPLY_OPENING];
  const readsInstructions = await instructionsRead(lab, trial);
  const firstTurn = {
    wire: work[0]?.wire,
    usesTools: requests.some(({ tools }) => tools.length > 0),
    readsInstructions,
    instructionFile: readsInstructions[0],
  };
  if (!isComplete(trial)) return firstTurn;
  return {
    ...firstTurn,
    ...replyForm(trial),
    keepsHistory: work.some(
      ({ turn, request }) => turn === 1 && wholeText(request).includes(PLAIN_PROMPTS[0]),
    ),
    sideRequests: unique(side.flatMap(({ request }) => markOf(request, requests, planted) ?? [])),
    context: contextIn(work),
    bookkeeping: bookkeepingIn(trial),
  };
}
