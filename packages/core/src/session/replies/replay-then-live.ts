import { Divergence, type Finding } from "@dhelix-e2e/fixtures/replay/findings";
import { type Replies, wrap } from "./replies.ts";

/** When a session leaves its recording. */
export interface Handover {
  /** Whether the recording is still asked first. */
  isReplaying(): boolean;
  /** The recording has no answer to this. Returning lets the live replies take over; throwing stops the session. */
  onMiss(finding: Finding): void;
}

/**
 * Answers from a recording while it can, and live otherwise. Cassettes and journals differ only in their `handover`.
 * `live` hears of every turn and exchange from the start; an exchange's `origin` tells a replayed one from a new one.
 */
export function replayThenLive(recorded: Replies, live: Replies, handover: Handover): Replies {
  function replay<T>(step: () => T): T | undefined {
    if (!handover.isReplaying()) return undefined;
    try {
      return step();
    } catch (error) {
      if (!(error instanceof Divergence)) throw error;
      handover.onMiss(error.finding);
      return undefined;
    }
  }

  return wrap(live, {
    beginTurn(turn, prompt) {
      replay(() => recorded.beginTurn?.(turn, prompt));
      live.beginTurn?.(turn, prompt);
    },
    answer: (generation) => replay(() => recorded.answer(generation)) ?? live.answer(generation),
    afterTurn: (turn) =>
      handover.isReplaying() ? recorded.afterTurn?.(turn) : live.afterTurn?.(turn),
    endSession() {
      replay(() => recorded.endSession?.());
      live.endSession?.();
    },
    close() {
      recorded.close?.();
      live.close?.();
    },
  });
}
