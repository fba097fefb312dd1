/** Plays a suite's script, and notices an agent that it does not fit, so that the agent is not blamed for what follows. */

import { contentOf } from "@dhelix-e2e/fixtures";
import {
  type Answer,
  type Generation,
  ScriptSource,
  SimulatedProvider,
  UnplayableScript,
} from "@dhelix-e2e/fixtures/gateway";
import { notApplicable, unplayableStop } from "../../domain/stop.ts";
import { TOOL_NEEDS } from "../../domain/suite.ts";
import type { Leftovers, Replies, RepliesContext } from "./replies.ts";

const NEEDS_CLOSING_CALL =
  "The agent takes no reply without a tool call, and the script ends its turn with words. " +
  "Say in an agent file which call ends a turn, as in endTurn: { run: echo DONE }.";
const NO_TOOLS_OFFERED =
  "The script must call tools, and the agent offers the model none. " +
  "If it edits through blocks in a reply, say so in an agent file, as in edits: search-replace.";

export class ScriptedReplies implements Replies {
  private readonly source: ScriptSource;
  private uncheckedTools: readonly string[];
  private isHistoryUnchecked: boolean;
  private hasOfferedTools = false;
  /** In the current turn. */
  private hasAsked = false;
  /** What the agent has answered the turn's last words with, and how long its history then was. */
  private readonly demands = new Map<string, number>();

  constructor(private readonly context: RepliesContext) {
    const { spec, driver, readFile, places, dialect } = context;
    const { script = [], provider, needs = [] } = spec.suite;
    this.source = new ScriptSource(
      script,
      driver.tools.encoder(places.workspace, readFile),
      provider && new SimulatedProvider(provider, dialect?.summaryTags),
    );
    this.uncheckedTools = TOOL_NEEDS.filter((need) => needs.includes(need));
    // `history` spares every agent that is not known to keep it, and `conversation` only one that is known not to.
    this.isHistoryUnchecked =
      (needs.includes("history") && !driver.keepsHistory) ||
      (needs.includes("conversation") && driver.beginsAfresh === true);
  }

  beginTurn(turn: number): void {
    const { spec, driver, readFile } = this.context;
    this.hasAsked = false;
    this.demands.clear();
    const steps = spec.suite.script?.[turn] ?? [];
    const read = (path: string): string | undefined => readFile?.(path);
    const worded = this.ifPlayable(() => driver.tools.rewordTurn?.(steps, read) ?? steps);
    if (worded !== steps) this.source.recast(turn, worded);
  }

  answer(generation: Generation): Answer {
    return this.ifPlayable(() => {
      this.hasOfferedTools ||= generation.request.tools.length > 0;
      if (!generation.side) {
        this.requireOwnTools(generation);
        this.requireInstructionFile();
        this.requireHistory(generation);
        this.requireWordsTaken(generation);
        this.hasAsked = true;
      }
      return this.source.answer(generation);
    });
  }

  endTurn(turn: number): Leftovers {
    const lack = this.uncheckedTools.length > 0 ? "the agent offers the model no tools" : undefined;
    const stepsLeft = this.source.stepsLeft(turn);
    if (!this.hasAsked || this.hasOfferedTools) return { lack, stepsLeft };
    // Such an agent's requests were taken for side requests. The first turn that needs a tool says so.
    const { script = [] } = this.context.spec.suite;
    const first = script.findIndex((steps) => steps.some(({ actions }) => actions.length > 0));
    if (turn < first) return { lack };
    return { lack, stepsLeft, unplayable: turn === first ? NO_TOOLS_OFFERED : undefined };
  }

  private ifPlayable<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof UnplayableScript)) throw error;
      throw unplayableStop(error.message, this.context.spec.suite.kind === "drill");
    }
  }

  /** Without a tool of its own, a script would do the work through the shell, and test nothing of the agent. */
  private requireOwnTools({ request: { tools } }: Generation): void {
    if (tools.length === 0 || this.uncheckedTools.length === 0) return;
    const kinds = tools.flatMap(({ name }) => this.context.driver.tools.kindsOf(name));
    const lacking = this.uncheckedTools.find((need) => !kinds.includes(need));
    if (lacking) throw notApplicable(`the agent offers no ${lacking} tool that a script can call`);
    this.uncheckedTools = [];
  }

  private requireInstructionFile(): void {
    const { spec, driver } = this.context;
    if (!driver.lacksInstructionFile || !spec.suite.needs?.includes("instructions")) return;
    throw notApplicable("the agent was seen to read no instruction file, and its file names none");
  }

  private requireHistory({ turn, request }: Generation): void {
    if (turn !== 1 || !this.isHistoryUnchecked) return;
    this.isHistoryUnchecked = false;
    const firstPrompt = this.context.spec.suite.turns[0]?.prompt.trim() ?? "";
    if (request.items.some((item) => contentOf(item).includes(firstPrompt))) return;
    throw notApplicable("the agent keeps no history from one turn to the next");
  }

  /** An agent may send an answer back to make sure. One that does so again in the same words will never accept it. */
  private requireWordsTaken({ turn, request, subagent, followsUp }: Generation): void {
    const step = this.context.spec.suite.script?.[turn]?.at(-1);
    // After an empty or broken reply, any agent may ask again.
    const isAnswer = step?.say && step.actions.length === 0 && (step.finish ?? "stop") === "stop";
    const isOver = isAnswer && this.hasAsked && this.source.stepsLeft(turn) === 0;
    const last = request.items.at(-1);
    if (!isOver || last?.kind !== "user" || subagent || followsUp) return;
    const demand = last.text.replace(/\d+/g, "");
    const { length } = request.items;
    if (length > (this.demands.get(demand) ?? length))
      throw new UnplayableScript(NEEDS_CLOSING_CALL);
    this.demands.set(demand, length);
  }
}
