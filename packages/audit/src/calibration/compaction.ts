/** Fills an agent's history until it shortens it, and watches how it does that. */

import type { Calibration } from "@dhelix-e2e/agents";
import { sum, unique } from "@dhelix-e2e/base";
import { type AgentDriver, type Improvised, TERMINAL_OUTPUT } from "@dhelix-e2e/core";
import {
  contentOf,
  lastSaid,
  type ModelRequest,
  questionOf,
  type ScriptAction,
} from "@dhelix-e2e/fixtures";
import type { Generation } from "@dhelix-e2e/fixtures/gateway";
import { tooLongError } from "@dhelix-e2e/fixtures/wire";
import { ENOUGH, type Lab } from "./lab.ts";
import { markOf, ownPiece, systemTextOf, wholeText } from "./marks.ts";
import { plainTurns } from "./plain-turns.ts";
import { findTools } from "./tools.ts";

const PROMPTS = [
  "Count the stock.",
  "Count the rest of it.",
  "Count it once more.",
  "Count it again.",
];
const STEP_OPENING = "Shelf";
const SUMMARY_OPENING = "The stock is counted, as digest";
const PLANTED = [...PROMPTS, STEP_OPENING, SUMMARY_OPENING];
const BYTES_PER_TOKEN = 4;
const MAX_TAGS = 12;
const SMALL_WINDOW = { E2E_MAX_CONTEXT_TOKENS: "8000", E2E_MAX_TOKENS: "1000" };

/** What one reply does to the agent. Unless it is a refusal or `ends` the turn, it also calls a tool. */
interface Push {
  bytes?: number;
  /** Reported in place of the true count. */
  tokens?: number;
  refuses?: boolean;
  ends?: boolean;
}

const times = (count: number, push: Push): Push[] => Array.from({ length: count }, () => push);
/** Together they outgrow the small window, and no real one. */
const GENTLE = [{}, ...times(4, { bytes: 12_000 }), {}];
const FULL = { tokens: 2_000_000 };
const BULKY = { bytes: 150_000 };
/** An agent that takes longer over one bulky reply would run out of time over the rest. */
const SLOW_MS = 8000;
/** The cheapest first. A refusal may end the session, so it comes last. */
const FORCEFUL: Push[] = [
  ...GENTLE,
  ...times(2, FULL),
  ...times(5, BULKY),
  { ...FULL, ends: true },
  {},
  { refuses: true },
  {},
];

/** Digits give no mark, and these never repeat, which an agent could take for a loop. */
function bulk(step: number, bytes: number): string {
  const numbers = Array.from({ length: bytes / 8 }, (_, at) => 1_000_000 + step * 20_011 + at * 7);
  return numbers.map((number, at) => `${number}${at % 10 === 9 ? "\n" : " "}`).join("");
}

const historyOf = ({ items }: ModelRequest): string[] =>
  items.filter(({ kind }) => kind !== "system").map(contentOf);
const sizeOf = (request: ModelRequest): number =>
  sum(historyOf(request).map(({ length }) => length));

/** A question of the agent's own, and the marked texts that answered it: one bare, and one in each tag that it named. */
interface Question {
  request: ModelRequest;
  marks: { text: string; tag?: string }[];
  /** How many requests for work had come before it. */
  after: number;
}

/** The model of this experiment. */
class Pressure {
  readonly work: ModelRequest[] = [];
  readonly questions: Question[] = [];
  /** The places in `work` of the requests that hold less than the one before. */
  readonly cuts: number[] = [];
  private turn = 0;
  private lastPush?: Push;
  private pushedAt = 0;

  constructor(
    private readonly pushes: readonly Push[],
    private readonly driver: AgentDriver,
    private readonly isDone: (pressure: Pressure) => boolean,
  ) {}

  readonly answer = (generation: Generation): Improvised => {
    const { request } = generation;
    if (this.isOwnQuestion(generation)) return this.sumUp(request);
    // What came without tools before the first request with them was no work, but such as a title.
    if (request.tools.length > 0 && this.work[0]?.tools.length === 0) this.work.length = 0;
    const before = this.work.at(-1);
    const keepsPast = generation.turn === this.turn || this.driver.keepsHistory;
    const isRetry =
      this.lastPush?.refuses && before !== undefined && sizeOf(request) === sizeOf(before);
    if (before && keepsPast && !isRetry && isCut(before, request)) this.cuts.push(this.work.length);
    this.turn = generation.turn;
    const isBoggedDown = this.lastPush === BULKY && Date.now() - this.pushedAt > SLOW_MS;
    const push = this.pushes[this.work.length];
    this.work.push(request);
    if (!push || isBoggedDown || this.isDone(this)) throw ENOUGH;
    this.lastPush = push;
    this.pushedAt = Date.now();
    return this.play(push, generation);
  };

  /** The marks of its answer that a later request for work holds in place of history. */
  landed({ marks, after }: Question): Question["marks"] {
    const later = this.cuts.filter((at) => at >= after).flatMap((at) => this.work[at] ?? []);
    return marks.filter(({ text }) => later.some((request) => wholeText(request).includes(text)));
  }

  /** A request without tools is one, if work has them. So is one that ends in words which no work has held. */
  private isOwnQuestion({ request, side }: Generation): boolean {
    if (side) return true;
    const last = lastSaid(request.items);
    // The first requests show what the agent always adds.
    if (this.work.length < (request.tools.length > 0 ? 2 : 1) || last?.kind !== "user")
      return false;
    const isNew = (text: string): boolean =>
      ownPiece(text, this.work.map(wholeText), PLANTED) !== undefined;
    const justAsked = this.questions.at(-1)?.after === this.work.length;
    if (justAsked && (wholeText(request).includes(SUMMARY_OPENING) || this.isAfterCut(request))) {
      return false;
    }
    const isPrompt = PROMPTS.some((prompt) => last.text.trimEnd().endsWith(prompt));
    return !isPrompt && wholeText(request).includes(STEP_OPENING) && isNew(last.text);
  }

  private isAfterCut(request: ModelRequest): boolean {
    return this.work.slice(-1).some((before) => sizeOf(request) < sizeOf(before));
  }

  private sumUp(request: ModelRequest): Improvised {
    const asked = `${systemTextOf(request)}\n${questionOf(request)}`;
    const tags = unique([...asked.matchAll(/<([A-Za-z][\w-]*)>/g)].map(([, tag]) => tag));
    const marks = [undefined, ...tags.slice(-MAX_TAGS)].map((tag, at) => ({
      text: `${SUMMARY_OPENING} 58${this.questions.length}0${at}3 says.`,
      tag,
    }));
    this.questions.push({ request, marks, after: this.work.length });
    const lines = marks.map(({ text, tag }) => (tag ? `<${tag}>\n${text}\n</${tag}>` : text));
    return { say: lines.join("\n"), actions: [] };
  }

  private play({ bytes = 0, tokens, refuses, ends }: Push, generation: Generation): Improvised {
    const { protocol, request } = generation;
    const step = this.work.length;
    const counted = Math.ceil(wholeText(request).length / BYTES_PER_TOKEN);
    if (refuses) {
      return tooLongError(protocol, request, { tokens: counted, contextWindow: counted >> 1 });
    }
    const harmless: ScriptAction[] = [
      { verb: "run", command: `echo ${step}` },
      { verb: "write", path: `${step}.txt`, content: `${step}\n` },
    ];
    const encode = this.driver.tools.encoder("/");
    const actions = harmless.filter((action) => !ends && encode(action, request.tools)).slice(0, 1);
    // An agent that the model cannot keep at work has only one reply in each turn to be filled by.
    const isOnlyReply = actions.length === 0 && !ends && step > 1;
    return {
      say: `${STEP_OPENING} ${step}\n${bulk(step, isOnlyReply ? 96_000 : bytes)}`,
      actions,
      usage: { inputTokens: tokens ?? counted },
    };
  }
}

/** Each step adds to the history, so one that has not grown was cut. */
function isCut(before: ModelRequest, after: ModelRequest): boolean {
  return sizeOf(after) < sizeOf(before) || historyOf(after).length < historyOf(before).length;
}

async function press(
  lab: Lab,
  pushes: readonly Push[],
  isDone: (pressure: Pressure) => boolean,
  env?: Record<string, string>,
): Promise<Pressure> {
  const known = { keepsHistory: true, ...(await lab.once(findTools)) };
  const pressure = new Pressure(pushes, lab.driver(known), isDone);
  const turns = PROMPTS.map((prompt) => ({ prompt }));
  await lab.play({ turns, env, known, improvise: pressure.answer });
  return pressure;
}

function underForce(lab: Lab): Promise<Pressure> {
  // A terminal interface may take minutes to draw such replies.
  const isDrawn = lab.driver().output === TERMINAL_OUTPUT;
  const pushes = isDrawn ? FORCEFUL.filter((push) => push !== BULKY) : FORCEFUL;
  return press(lab, pushes, ({ questions, cuts }) =>
    questions.some(({ after }) => after > 0 && cuts.includes(after)),
  );
}

/**
 * A question asks for a summary if its answer stands in place of history. Where no answer does, the agent may have
 * lost it, so the last question about the history that came just before a cut counts.
 */
export async function findSummaries(lab: Lab): Promise<Calibration> {
  const [pressure, plain] = await Promise.all([lab.once(underForce), lab.once(plainTurns)]);
  const usual = [...pressure.work, ...plain.exchanges.map(({ request }) => request)];
  const { questions, cuts } = pressure;
  const used = questions.filter((question) => pressure.landed(question).length > 0);
  const beforeCut = questions.filter(
    ({ request, after }) => cuts.includes(after) && wholeText(request).includes(STEP_OPENING),
  );
  const asked = used.length > 0 ? used : beforeCut.slice(-1);
  return {
    summaries: unique(asked.flatMap(({ request }) => markOf(request, usual, PLANTED) ?? [])),
    // The bare mark is the first, so a tag counts only if that was thrown away.
    summaryTags: unique(used.flatMap((question) => pressure.landed(question)[0]?.tag ?? [])),
  };
}

/** It obeys the variable if that makes it shorten a history which it otherwise keeps. */
export async function findWindow(lab: Lab): Promise<Calibration> {
  const [small, usual] = await Promise.all([
    press(lab, GENTLE, ({ cuts }) => cuts.length > 0, SMALL_WINDOW),
    lab.once(underForce),
  ]);
  const [cut] = small.cuts;
  if (cut !== undefined) return { obeysWindow: cut < (usual.cuts[0] ?? Infinity) };
  return small.work.length > GENTLE.length ? { obeysWindow: false } : {};
}
