/** Plays a suite's script, and notices an agent that it does not fit, so that the agent is not blamed for what follows. */

import { breaksOff, contentOf, isMishap, type ToolSpec } from "@dhelix-e2e/fixtures";
import {
  type Generation,
  ScriptSource,
  SimulatedProvider,
  UnplayableScript,
} from "@dhelix-e2e/fixtures/gateway";
import { profileById } from "@dhelix-e2e/fixtures/rules";
import { forbiddenTools, TOOL_NEEDS } from "../../domain/features.ts";
import type { Improvised } from "../../domain/manifest.ts";
import { notApplicable, unplayableStop } from "../../domain/stop.ts";
import type { Suite } from "../../domain/suite.ts";
import type { Replies, RepliesContext } from "./replies.ts";

const NEEDS_CLOSING_CALL =
  "The agent takes no reply without a tool call, and the script ends its turn with words. " +
  "Say in an agent file which call ends a turn, as in endTurn: { run: echo DONE }.";
const NO_TOOLS_OFFERED =
  "The script must call tools, and the agent offers the model none. " +
  "If it edits through blocks in a reply, say so in an agent file, as in edits: search-replace.";

/** A step that the agent's tools cannot carry out stops the session, and is not held against the agent. */
export function ifPlayable<Result>({ kind }: Suite, play: () => Result): Result {
  try {
    return play();
  } catch (error) {
    throw error instanceof UnplayableScript
      ? unplayableStop(error.message, kind === "drill")
      : error;
  }
}

export function scriptedReplies(context: RepliesContext): Replies {
  const { spec, driver, readFile, places, dialect } = context;
  const { script = [], provider, needs = [], turns } = spec.suite;
  const encode = driver.tools.encoder(places.workspace, readFile);
  const forbidden = forbiddenTools(spec.suite, driver).map((name) => ({ name, description: "" }));
  const callable = (offered: readonly ToolSpec[]): ToolSpec[] => [
    ...offered,
    ...forbidden.filter((tool) => !offered.some(({ name }) => name === tool.name)),
  ];
  const source = new ScriptSource(
    script,
    (action, offered) => encode(action, callable(offered)),
    provider && new SimulatedProvider(provider, dialect.summaryTags),
  );
  const turnsAtStart = script.length;
  let uncheckedTools = TOOL_NEEDS.filter((need) => needs.includes(need));
  // `history` spares every agent that is not known to keep it, and `conversation` only one that is known not to.
  let isHistoryUnchecked =
    (needs.includes("history") && !driver.keepsHistory) ||
    (needs.includes("conversation") && driver.beginsAfresh === true);
  let hasOfferedTools = false;
  /** In the current turn. */
  let hasAsked = false;
  /** What the agent has answered the turn's last words with, and how long its history then was. */
  const demands = new Map<string, number>();

  /** Without a tool of its own, a script would do the work through the shell, and test nothing of the agent. */
  function requireOwnTools({ request: { tools } }: Generation): void {
    if (tools.length === 0 || uncheckedTools.length === 0) return;
    const kinds = callable(tools).flatMap(({ name }) => driver.tools.kindsOf(name));
    const lacking = uncheckedTools.find((need) => !kinds.includes(need));
    if (lacking) throw notApplicable(`the agent offers no ${lacking} tool that a script can call`);
    uncheckedTools = [];
  }

  function requireWire({ protocol }: Generation): void {
    const profile = profileById(provider?.profile);
    if (!profile || profile.wires.includes(protocol.id)) return;
    throw notApplicable(`the agent speaks ${protocol.id}, and the ${profile.id} profile does not`);
  }

  function requireInstructionFile(): void {
    if (!driver.lacksInstructionFile || !needs.includes("instructions")) return;
    throw notApplicable("the agent was seen to read no instruction file, and its file names none");
  }

  function requireHistory({ turn, request }: Generation): void {
    if (turn !== 1 || !isHistoryUnchecked) return;
    isHistoryUnchecked = false;
    const firstPrompt = turns[0]?.prompt.trim() ?? "";
    if (request.items.some((item) => contentOf(item).includes(firstPrompt))) return;
    throw notApplicable("the agent keeps no history from one turn to the next");
  }

  /** An agent may send an answer back to make sure. One that does so again in the same words will never accept it. */
  function requireWordsTaken({ turn, request, subagent, followsUp }: Generation): void {
    const step = script[turn]?.at(-1);
    // After an empty or broken reply, any agent may ask again.
    const isWhole = step && !isMishap(step) && !breaksOff(step);
    const isAnswer = isWhole && step.say && step.actions.length === 0;
    const isOver = isAnswer && hasAsked && source.stepsLeft(turn) === 0;
    const last = request.items.at(-1);
    if (!isOver || last?.kind !== "user" || subagent || followsUp) return;
    const demand = last.text.replace(/\d+/g, "");
    const { length } = request.items;
    if (length > (demands.get(demand) ?? length)) throw new UnplayableScript(NEEDS_CLOSING_CALL);
    demands.set(demand, length);
  }

  return {
    beginTurn(turn) {
      hasAsked = false;
      demands.clear();
      const steps = script[turn] ?? [];
      const worded = ifPlayable(
        spec.suite,
        () => driver.tools.rewordTurn?.(steps, readFile) ?? steps,
      );
      if (worded !== steps || turn >= turnsAtStart) source.recast(turn, worded);
    },
    answer: (generation) =>
      ifPlayable(spec.suite, () => {
        requireWire(generation);
        hasOfferedTools ||= generation.request.tools.length > 0;
        if (!generation.side) {
          requireOwnTools(generation);
          requireInstructionFile();
          requireHistory(generation);
          requireWordsTaken(generation);
          hasAsked = true;
        }
        return source.answer(generation);
      }),
    endTurn(turn) {
      const lack = uncheckedTools.length > 0 ? "the agent offers the model no tools" : undefined;
      const stepsLeft = source.stepsLeft(turn);
      if (!hasAsked || hasOfferedTools) return { lack, stepsLeft };
      // Such an agent's requests were taken for side requests. The first turn that needs a tool says so.
      const first = script.findIndex((steps) => steps.some(({ actions }) => actions.length > 0));
      if (turn < first) return { lack };
      return { lack, stepsLeft, unplayable: turn === first ? NO_TOOLS_OFFERED : undefined };
    },
  };
}

/** Plays the step that a function chooses for each request, side requests too. */
export function improvisedReplies(
  choose: (generation: Generation) => Improvised | Promise<Improvised>,
  { driver: { tools }, places, readFile }: RepliesContext,
): Replies {
  const encode = tools.encoder(places.workspace, readFile);
  return {
    async answer(generation) {
      const step = await choose(generation);
      if (!("actions" in step)) return { origin: "script", response: step };
      const worded = generation.side ? [] : tools.rewordTurn?.([step], readFile);
      const script = Array.from({ length: generation.turn + 1 }, () => [worded?.[0] ?? step]);
      return new ScriptSource(script, encode).answer({ ...generation, side: false });
    },
  };
}
