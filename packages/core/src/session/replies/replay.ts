import type { Cassette } from "@dhelix-e2e/fixtures/cassette";
import {
  CassettePlayer,
  carriesVariable,
  Divergence,
  type Finding,
  type PlayerOptions,
} from "@dhelix-e2e/fixtures/replay";
import type { WentLive } from "../../domain/events.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import type { ReplayRules } from "../../domain/replay-fields.ts";
import { ImposedStop, SessionStop, timeLimitStop } from "../../domain/stop.ts";
import { type Replies, type RepliesContext, wrap } from "./replies.ts";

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

/** The suite's rules together with those of the flags. */
export function replayRules({ suite: { replay }, settings }: SessionSpec): ReplayRules {
  return {
    ...replay,
    volatile: [...(replay?.volatile ?? []), ...(settings.volatile ?? [])],
    flakyTools: [...(replay?.flakyTools ?? []), ...(settings.flakyTool ?? [])],
  };
}

export function playerOptions({
  spec,
  places,
  evidence,
  dialect,
  waits,
}: RepliesContext): PlayerOptions {
  // A sandbox lets an agent signal no process but its own. Without it, those are known by the session's HOME.
  const isConfined = (evidence.summary.start?.sandbox ?? "none") !== "none";
  const ownsProcess = isConfined
    ? undefined
    : (pid: number): boolean => carriesVariable(pid, `HOME=${places.home}`);
  return {
    ...replayRules(spec),
    places,
    strict: spec.settings.strict,
    strictOn: spec.settings.strictOn,
    ownsProcess,
    waits,
    dialect,
    onDrift: (finding) => evidence.emit({ type: "drift", ...finding }),
  };
}

function stopOf({ timeLimit, stop }: Cassette): SessionStop {
  if (!timeLimit) return new ImposedStop(stop?.message ?? "");
  if (!timeLimit.bySilence) return timeLimitStop(timeLimit.message);
  return new SessionStop("errored", timeLimit.message, { cause: "upstream" });
}

/** Serves a cassette, and ends the session where a limit ended the recorded one. */
export function cassetteReplies(cassette: Cassette, context: RepliesContext): Replies {
  // Made when the first turn begins, so that it reads the cassette while the agent's process starts.
  let made: CassettePlayer | undefined;
  const player = (): CassettePlayer => {
    made ??= new CassettePlayer(cassette, playerOptions(context));
    return made;
  };
  const { timeLimit } = cassette;
  const recordedStop = timeLimit ?? cassette.stop;
  const reachedStop = (turn: number): boolean =>
    recordedStop?.turn === turn && player().remaining(turn) === 0;
  const stop = stopOf(cassette);
  let disarm: (() => void) | undefined;
  const armAtEndOf = (turn: number): void => {
    if (timeLimit && reachedStop(turn)) {
      disarm ??= context.stopSwitch.stopAfter(timeLimit.afterMs, stop);
    }
  };
  return {
    beginTurn(turn, prompt) {
      player().beginTurn(turn, prompt);
      armAtEndOf(turn);
    },
    answer(generation) {
      if (reachedStop(generation.turn)) throw stop;
      const answer = player().answer(generation);
      armAtEndOf(generation.turn);
      return answer;
    },
    endTurn(turn) {
      try {
        player().endTurn(turn);
      } catch (error) {
        if (error instanceof Divergence) return { unplayed: error.finding };
        throw error;
      }
      return reachedStop(turn) ? { recordedStop: stop } : undefined;
    },
    afterTurn: (turn) => player().afterTurn(turn),
    endSession: () => player().endSession(),
    close() {
      disarm?.();
      made?.close();
    },
  };
}

/** Replays a cassette up to the chosen turn or the first divergence, and never returns to it. */
export function cassetteThenLive(
  cassette: Cassette,
  live: Replies,
  context: RepliesContext,
): Replies {
  const { plan, settings, upstream } = context.spec;
  const recorded = cassetteReplies(cassette, context);
  let isLive = false;

  function goLive(point: Omit<WentLive, "model" | "endpoint">): void {
    isLive = true;
    recorded.close?.();
    context.evidence.emit({
      type: "went_live",
      ...point,
      model: plan.model,
      endpoint: upstream?.url ?? "",
    });
  }

  function onMiss(divergence: Finding): void {
    if (!settings.liveOnDivergence) throw new Divergence(divergence);
    const { turn, exchange } = divergence;
    goLive({ reason: "divergence", turn, exchange, divergence });
  }

  const replies = replayThenLive(recorded, live, { isReplaying: () => !isLive, onMiss });
  return wrap(replies, {
    beginTurn(turn, prompt) {
      if (!isLive && turn === settings.liveFromTurn) goLive({ reason: "turn", turn, exchange: 0 });
      replies.beginTurn?.(turn, prompt);
    },
    endTurn(turn) {
      const leftovers = isLive ? undefined : recorded.endTurn?.(turn);
      if (!leftovers?.unplayed || !settings.liveOnDivergence) return leftovers;
      onMiss(leftovers.unplayed);
      return undefined;
    },
  });
}
