import type { Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { UnplayableScript } from "@dhelix-e2e/fixtures/sources/script";

/** An agent may send a reply back once to make sure. One that does so again will never accept it. */
const MAX_DEMANDS = 1;
/** Takes "No tool calls found" and "You did not use a tool"; leaves "Please continue." */
const DEMANDS_CALL = /\b(?:tool[ _-]?(?:calls?|use)|(?:use|call) (?:a|the|one) (?:\S+ )?tool)\b/i;

/** Notices an agent for which a script is in the wrong form, so that it is not blamed for what follows. */
export class ScriptFit {
  private hasOfferedTools = false;
  private hasAsked = false;
  private demands = 0;

  beginTurn(): void {
    this.hasAsked = false;
    this.demands = 0;
  }

  /** `isOver` says that the turn's last step has been played. */
  noteRequest({ request, side }: Generation, isOver: boolean, prompt: string): void {
    this.hasOfferedTools ||= request.tools.length > 0;
    const isAgain = isOver && this.hasAsked;
    this.hasAsked ||= !side;
    const last = request.items.at(-1);
    if (side || !isAgain || last?.kind !== "user") return;
    if (!DEMANDS_CALL.test(last.text.replace(prompt.trim(), ""))) return;
    if (++this.demands <= MAX_DEMANDS) return;
    throw new UnplayableScript(
      "The agent takes no reply without a tool call, and the script ends its turn with words. " +
        "Say in an agent file which call ends a turn, as in endTurn: { run: echo DONE }.",
    );
  }

  /** Whether the agent has asked in this turn, and has never offered a tool. */
  get lacksTools(): boolean {
    return this.hasAsked && !this.hasOfferedTools;
  }
}

export const noToolsOffered = (): UnplayableScript =>
  new UnplayableScript(
    "The script must call tools, and the agent offers the model none. " +
      "If it edits through blocks in a reply, say so in an agent file, as in edits: search-replace.",
  );
